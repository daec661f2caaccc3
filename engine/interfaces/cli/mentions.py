"""`lookup` and `link`: what a document mentions."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

import click

from ...options.base import Options
from ...options.text import LinkOptions
from ...queries import LINK, LOOKUP
from ...results import Evidence, LookupMention, Mention
from .declared import print_results, query_command
from .documents import Documents
from .output import Cell, print_table, styled
from .tables import out_option

_CANDIDATES_SHOWN = 3


@query_command(LOOKUP)
@out_option
def lookup(
    documents: Documents, options: Options, out: Path | None, index: str | None, as_json: bool
) -> None:
    with documents.engine(index) as engine:
        print_results(LOOKUP, engine, documents, options, as_json, _show_lookup, out=out)


@query_command(LINK)
@click.option("--given-spans", is_flag=True, help="Link only the spans in each row's `mentions`.")
@click.option("--explain", is_flag=True, help="Show the parts of each score, and the alternatives.")
@out_option
def link(
    documents: Documents,
    options: LinkOptions,
    given_spans: bool,
    explain: bool,
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    with documents.engine(index) as engine:
        print_results(
            LINK,
            engine,
            documents,
            options,
            as_json,
            _explain_links if explain else _show_links,
            given_spans,
            out,
        )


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
        (found.start, found.end, found.text, _entity(found), found.score, found.kind, _type(found))
        for found in mentions
    ]
    _print_mentions(("start", "end", "text", "entity", "score", "kind", "type"), cells, mentions)


def _entity(mention: Mention) -> Cell:
    return styled(f"unknown: {mention.name}", "dim") if mention.name else styled(mention.entity, "green")


def _type(mention: Mention) -> Cell:
    return mention.types[0] if mention.types else None


def _explain_links(mentions: tuple[Mention, ...]) -> None:
    parts = ("sense", "worth", *(field.name for field in fields(Evidence)))

    def row(found: Mention) -> tuple[Cell, ...]:
        why = found.confidence
        numbers = (why.sense, why.worth, *astuple(why.evidence)) if why else (None,) * len(parts)
        others = ", ".join(f"{other.entity} {other.score:.2f}" for other in found.alternatives)
        return found.text, _entity(found), found.score, *numbers, styled(others, "dim")

    _print_mentions(("text", "entity", "score", *parts, "alternatives"), list(map(row, mentions)), mentions)
