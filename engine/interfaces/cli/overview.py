"""`corpus fields`, `corpus entities`, `corpus clusters` and `corpus report`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ...engine import Engine
from ...options.base import Options
from ...options.report import ReportOptions
from ...queries import CLUSTERS, ENTITIES, FIELDS, CorpusQuery
from ...results import Cluster, FieldSummary, Occurrences, ValueCount
from .declared import declared_options
from .options import corpus_options
from .output import print_json, print_table, say
from .tables import out_option, write_results

_SHOWN = 6  # items in a cell


def _command(query: CorpusQuery[Any], show: Callable[[Sequence[Any]], None]) -> click.Command:
    @click.command(query.name, help=query.summary)
    @corpus_options
    @declared_options(query.options)
    @out_option
    def command(options: Options, out: Path | None, folder: str, index: str | None, as_json: bool) -> None:
        with Engine.open(index) as engine:
            found = query.answer(engine.corpus(folder), options)
        if out:
            return write_results(out, found, query.result, as_json)
        if not as_json:
            return show(found)
        for item in found:
            print_json(item)

    return command


def _counts(values: Sequence[ValueCount]) -> str:
    return ", ".join(f"{each.value} ({each.documents:,})" for each in values if each.documents)


def _show_fields(found: Sequence[FieldSummary]) -> None:
    rows = ((each.field, each.kind, each.documents, each.distinct, _counts(each.values)) for each in found)
    print_table(("field", "kind", "documents", "distinct", "values"), rows, "The documents have no fields.")


def _show_entities(found: Sequence[Occurrences]) -> None:
    is_split = any(each.by for each in found)
    rows = (
        (
            each.name + ("" if each.entity else " *"),
            next(iter(each.types), ""),
            each.documents,
            each.mentions,
            _counts(each.by) if is_split else "; ".join(each.variants[:_SHOWN]),
        )
        for each in found
    )
    print_table(("entity", "type", "documents", "mentions", "by" if is_split else "written as"), rows)
    if any(each.entity is None for each in found):
        say("* The index lacks this name.")


def _show_clusters(found: Sequence[Cluster]) -> None:
    rows = (
        (
            each.cluster,
            each.label,
            len(each.documents),
            ", ".join(each.keyphrases[:_SHOWN]),
            ", ".join(map(str, each.typical[:2])),
        )
        for each in found
    )
    print_table(("cluster", "label", "documents", "keyphrases", "typical"), rows, "No documents.")


@click.command()
@corpus_options
@click.option("--out", metavar="FILE", required=True, help="Where to write it: .html or .xlsx.")
@declared_options(ReportOptions)
def report(options: ReportOptions, out: str, folder: str, index: str | None, as_json: bool) -> None:
    """Write one file with the clusters and their map, the leading entities, a timeline and the duplicates."""
    with Engine.open(index) as engine:
        found = engine.corpus(folder).report(out, **options.keywords())
    clusters = sum(each.cluster > 0 for each in found.clusters)
    if as_json:
        print_json({"documents": found.documents, "clusters": clusters, "files": [out]})
    else:
        say("Wrote ", out, ", on ", found.documents, " documents in ", clusters, " clusters.")


COMMANDS = (
    _command(FIELDS, _show_fields),
    _command(ENTITIES, _show_entities),
    _command(CLUSTERS, _show_clusters),
    report,
)
