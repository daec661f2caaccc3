"""`lookup` and `link`: what a document mentions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, fields

import click

from kbindex import Index

from ..bulk import tasks
from ..bulk.analysis import Task, analyse
from ..documents.records import Failure, Identifier, Record, Result
from ..linking import DEFAULT_LINKER, LINKERS, TypeFilter
from ..results import Evidence, LookupMention, Mention
from ..text.pipeline import Pipeline
from .options import Documents, document_options, index_option, json_option
from .output import Cell, json_line, print_lines, print_table, show_each, styled

_CANDIDATES_SHOWN = 3


@click.command()
@document_options
@index_option
@json_option
def lookup(documents: Documents, index: str | None, as_json: bool) -> None:
    """Find the names of entities in DOCS, without using context (Lookup Entity)."""
    with documents.engine(index) as engine:
        _report(engine.index, tasks.lookup_task(), documents, documents.read(), as_json, _show_lookup)


def _report(
    index: Index,
    task: Task[Result],
    documents: Documents,
    records: Iterable[Record | Failure],
    as_json: bool,
    show: Callable[[Result], None],
) -> None:
    """Mentions are so many that the workers write their JSON, or else this process would hold them up."""
    pipeline, where = Pipeline(index.pipeline), (documents.workers, documents.scheduler)
    if as_json:
        print_lines(analyse(index, pipeline, task.then(_json), records, *where))
    else:
        show_each(analyse(index, pipeline, task, records, *where), show)


def _json(name: Identifier, mentions: object) -> str:
    return json_line({"id": name, "mentions": mentions})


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
        _report(engine.index, task, documents, documents.read(given_spans), as_json, show)


def _print_mentions(
    columns: Sequence[str], rows: Sequence[Sequence[Cell]], mentions: Sequence[Mention | LookupMention]
) -> None:
    if mentions and mentions[0].page:
        columns = ("page", *columns)
        rows = [(found.page, *row) for found, row in zip(mentions, rows, strict=True)]
    print_table(columns, rows, "No entities.")


def _show_lookup(mentions: tuple[LookupMention, ...]) -> None:
    rows = [
        (
            found.start,
            found.end,
            found.text,
            _identity(found),
            ", ".join(child.text for child in found.children),
        )
        for found in mentions
    ]
    _print_mentions(("start", "end", "text", "entity", "children"), rows, mentions)


def _identity(mention: LookupMention) -> Cell:
    if mention.entity is not None:
        return styled(mention.entity, "green")
    more = len(mention.candidates) - _CANDIDATES_SHOWN
    shown = ", ".join(mention.candidates[:_CANDIDATES_SHOWN])
    return styled(f"one of {shown}" + (f" and {more} more" if more > 0 else ""), "dim")


def _show_links(mentions: tuple[Mention, ...]) -> None:
    rows = [
        (found.start, found.end, found.text, styled(found.entity, "green"), found.score) for found in mentions
    ]
    _print_mentions(("start", "end", "text", "entity", "score"), rows, mentions)


def _explain_links(mentions: tuple[Mention, ...]) -> None:
    parts = ("sense", "worth", *(field.name for field in fields(Evidence)))

    def row(found: Mention) -> tuple[Cell, ...]:
        why = found.confidence
        numbers = (why.sense, why.worth, *astuple(why.evidence)) if why else (None,) * len(parts)
        others = ", ".join(f"{other.entity} {other.score:.2f}" for other in found.alternatives)
        return found.text, styled(found.entity, "green"), found.score, *numbers, styled(others, "dim")

    _print_mentions(("text", "entity", "score", *parts, "alternatives"), list(map(row, mentions)), mentions)
