"""`lookup` and `link`: what a document mentions."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, fields
from functools import partial
from typing import Any

import click

from ..bulk import tasks
from ..bulk.analysis import Task
from ..documents.records import Identifier, Result
from ..engine import Engine
from ..linking import DEFAULT_LINKER, LINKERS, TypeFilter
from ..results import Evidence, LookupMention, Mention, rows
from ..results.json_lines import json_line
from .documents import Documents, document_options
from .options import index_option, json_option
from .output import Cell, for_each, print_each, print_table, styled, write

_CANDIDATES_SHOWN = 3


@click.command()
@document_options
@index_option
@json_option
def lookup(documents: Documents, index: str | None, as_json: bool) -> None:
    """Find the names of entities in DOCS, without using context (Lookup Entity)."""
    with documents.engine(index) as engine:
        _report(engine, tasks.lookup_task(), documents, as_json, _show_lookup)


def _report(
    engine: Engine,
    task: Task[Result],
    documents: Documents,
    as_json: bool,
    show: Callable[[Result], None],
    given_spans: bool = False,
) -> None:
    """Mentions are so many that the workers write their JSON, or else this process would hold them up."""
    if as_json:
        lines = documents.through(partial(engine.run_many, task.then(_json)), given_spans)
        for_each(lines, as_json, lambda name, line: write(line))
    else:
        print_each(
            documents.through(partial(engine.run_many, task), given_spans), as_json, rows.mentions, show
        )


def _json(name: Identifier, found: Any) -> str:
    return json_line(rows.mentions(name, found))


def _class_names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name for value in values for part in value.split(",") if (name := part.strip())]


@click.command()
@click.option("--linker", type=click.Choice(LINKERS), default=DEFAULT_LINKER, show_default=True)
@click.option("--given-spans", is_flag=True, help="Link only the spans in each row's `mentions`.")
@click.option("--threshold", metavar="X", type=click.FloatRange(0, 1), help="Drop links that score less.")
@click.option(
    "--types",
    metavar="A,B",
    multiple=True,
    callback=_class_names,
    help="Keep only entities of these classes.",
)
@click.option(
    "--exclude-types",
    metavar="A,B",
    multiple=True,
    callback=_class_names,
    help="Drop entities of these classes.",
)
@click.option("--explain", is_flag=True, help="Show the parts of each score, and the alternatives.")
@document_options
@index_option
@json_option
def link(
    documents: Documents,
    linker: str,
    given_spans: bool,
    threshold: float | None,
    types: list[str],
    exclude_types: list[str],
    explain: bool,
    index: str | None,
    as_json: bool,
) -> None:
    """Link the phrases of DOCS to entities, in context."""
    with documents.engine(index) as engine:
        task = tasks.link_task(linker, threshold, TypeFilter.of(engine.index, types, exclude_types))
        show = _explain_links if explain else _show_links
        _report(engine, task, documents, as_json, show, given_spans)


def _print_mentions(
    columns: Sequence[str], cells: Sequence[Sequence[Cell]], mentions: Sequence[Mention | LookupMention]
) -> None:
    if mentions and mentions[0].page:
        columns = ("page", *columns)
        cells = [(found.page, *row) for found, row in zip(mentions, cells, strict=True)]
    print_table(columns, cells, "No entities.")


def _show_lookup(mentions: tuple[LookupMention, ...]) -> None:
    cells = [
        (
            found.start,
            found.end,
            found.text,
            _identity(found),
            ", ".join(child.text for child in found.children),
        )
        for found in mentions
    ]
    _print_mentions(("start", "end", "text", "entity", "children"), cells, mentions)


def _identity(mention: LookupMention) -> Cell:
    if mention.entity is not None:
        return styled(mention.entity, "green")
    more = len(mention.candidates) - _CANDIDATES_SHOWN
    shown = ", ".join(mention.candidates[:_CANDIDATES_SHOWN])
    return styled(f"one of {shown}" + (f" and {more} more" if more > 0 else ""), "dim")


def _show_links(mentions: tuple[Mention, ...]) -> None:
    cells = [
        (found.start, found.end, found.text, styled(found.entity, "green"), found.score) for found in mentions
    ]
    _print_mentions(("start", "end", "text", "entity", "score"), cells, mentions)


def _explain_links(mentions: tuple[Mention, ...]) -> None:
    parts = ("sense", "worth", *(field.name for field in fields(Evidence)))

    def row(found: Mention) -> tuple[Cell, ...]:
        why = found.confidence
        numbers = (why.sense, why.worth, *astuple(why.evidence)) if why else (None,) * len(parts)
        others = ", ".join(f"{other.entity} {other.score:.2f}" for other in found.alternatives)
        return found.text, styled(found.entity, "green"), found.score, *numbers, styled(others, "dim")

    _print_mentions(("text", "entity", "score", *parts, "alternatives"), list(map(row, mentions)), mentions)
