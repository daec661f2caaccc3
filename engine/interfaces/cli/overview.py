"""`corpus fields`, `corpus entities`, `corpus clusters` and `corpus report`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from ...corpus.corpus import Corpus
from ...corpus.methods.base import refuse_sources
from ...engine import Engine
from ...options.base import Options
from ...options.occurrences import RANKINGS, OccurrenceOptions
from ...options.report import ReportOptions
from ...queries import CLUSTERS, ENTITIES, FIELDS, CorpusQuery
from ...results import Cluster, FieldSummary, Occurrences, ValueCount
from ...results.overview import plain_name
from .declared import declared_options
from .options import block_option, corpus_options, gathered, names_option
from .output import print_json, print_table, say, styled
from .tables import out_option, refuse_inputs, write_results

_SHOWN = 6  # items in a cell


@dataclass(frozen=True)
class _Stored:
    """A corpus as the command line names it."""

    folder: str
    index: str | None
    names: tuple[str, ...]
    block: tuple[str, ...]

    @contextmanager
    def open(self) -> Iterator[Corpus]:
        with Engine.open(self.index, names=self.names, block=self.block) as engine:
            yield engine.corpus(self.folder)


_stored_options = gathered("stored", _Stored, corpus_options, names_option, block_option)


def _command(query: CorpusQuery[Any], show: Callable[[Sequence[Any], Any], None]) -> click.Command:
    @click.command(query.name, help=query.summary)
    @_stored_options
    @declared_options(query.options)
    @out_option
    def command(stored: _Stored, options: Options, out: Path | None, as_json: bool) -> None:
        with stored.open() as corpus:
            if out:
                refuse_sources(corpus, out)
            found = query.answer(corpus, options)
        if out:
            return write_results(out, found, query.result, as_json)
        if not as_json:
            return show(found, options)
        for item in found:
            print_json(item)

    return command


def _counts(values: Sequence[ValueCount]) -> str:
    return ", ".join(f"{each.value} ({each.documents:,})" for each in values if each.documents)


def _show_fields(found: Sequence[FieldSummary], options: Options) -> None:
    rows = ((each.field, each.kind, each.documents, each.distinct, _counts(each.values)) for each in found)
    print_table(("field", "kind", "documents", "distinct", "values"), rows, "The documents have no fields.")


def _show_entities(found: Sequence[Occurrences], options: OccurrenceOptions) -> None:
    is_split = any(each.by for each in found)
    rows = (
        (
            plain_name(each) + ("" if each.entity else " *"),
            next(iter(each.types), ""),
            each.documents,
            each.mentions,
            _counts(each.by) if is_split else "; ".join(each.variants[:_SHOWN]),
        )
        for each in found
    )
    columns = "entity", "type", "documents", "mentions", "by" if is_split else "written as"
    print_table(columns, rows, "The documents mention nothing of this kind.")
    if any(each.entity is None for each in found):
        taken = next((each.name for each in found if each.name != plain_name(each)), None)
        advice = f' Where the index has a namesake, filter as in --entity "{taken}".' if taken else ""
        say(styled(f"* A name that is linked to no entity.{advice}", "dim"))
    if len(found) > 1 and options.rank == RANKINGS[0]:
        say(styled("The most characteristic come first. For the commonest, add --rank documents.", "dim"))


def _show_clusters(found: Sequence[Cluster], options: Options) -> None:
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
@_stored_options
@click.option("--out", metavar="FILE", required=True, help="Where to write it: .html or .xlsx.")
@declared_options(ReportOptions)
def report(stored: _Stored, options: ReportOptions, out: str, as_json: bool) -> None:
    """Write one file with the clusters and their map, the leading entities, a timeline and the duplicates."""
    refuse_inputs(Path(out))
    with stored.open() as corpus:
        found = corpus.report(out, **options.keywords())
    clusters = sum(each.cluster > 0 for each in found.clusters)
    if as_json:
        print_json({"documents": found.documents, "clusters": clusters, "files": [out]})
    else:
        documents = f"{found.documents:,} document{'s' * (found.documents != 1)}"
        say("Wrote ", out, f": {documents}, {clusters} cluster{'s' * (clusters != 1)}.")


COMMANDS = (
    _command(FIELDS, _show_fields),
    _command(ENTITIES, _show_entities),
    _command(CLUSTERS, _show_clusters),
    report,
)
