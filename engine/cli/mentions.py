"""`lookup`, `link` and `keyphrases`: what a document mentions."""

import click

from ..engine import DEFAULT_TOP
from ..keyphrases import DEFAULT_METHOD, METHODS
from ..results import Keyphrase, LookupMention, Mention
from .options import Documents, document_options, index_option, json_option, linker_option
from .output import Cell, print_each, print_table, styled

_CANDIDATES_SHOWN = 3


@click.command()
@document_options
@index_option
@json_option
def lookup(documents: Documents, index: str | None, as_json: bool) -> None:
    """Find the names of entities in DOCS, without using context (Lookup Entity)."""
    with documents.engine(index) as engine:
        outcomes = engine.lookup_many(documents.read(), workers=documents.workers)
        print_each(outcomes, as_json, lambda mentions: {"mentions": mentions}, _show_lookup)


@click.command()
@linker_option
@click.option("--given-spans", is_flag=True, help="Link only the spans in each row's `mentions`.")
@click.option("--threshold", metavar="X", type=click.FloatRange(0, 1), help="Drop links that score less.")
@document_options
@index_option
@json_option
def link(
    documents: Documents,
    linker: str,
    given_spans: bool,
    threshold: float | None,
    index: str | None,
    as_json: bool,
) -> None:
    """Link the phrases of DOCS to entities, in context."""
    with documents.engine(index) as engine:
        outcomes = engine.link_many(
            documents.read(given_spans), linker=linker, threshold=threshold, workers=documents.workers
        )
        print_each(outcomes, as_json, lambda mentions: {"mentions": mentions}, _show_links)


@click.command()
@click.option("--method", type=click.Choice(list(METHODS)), default=DEFAULT_METHOD, show_default=True)
@click.option("--top", metavar="N", type=click.IntRange(min=1), default=DEFAULT_TOP, show_default=True)
@linker_option
@document_options
@index_option
@json_option
def keyphrases(
    documents: Documents, method: str, top: int, linker: str, index: str | None, as_json: bool
) -> None:
    """List the keyphrases of DOCS, the best first."""
    with documents.engine(index) as engine:
        outcomes = engine.keyphrases_many(
            documents.read(), method=method, top=top, linker=linker, workers=documents.workers
        )
        print_each(outcomes, as_json, lambda phrases: {"keyphrases": phrases}, _show_keyphrases)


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
    print_table(("start", "end", "text", "entity", "children"), rows, "No entities.")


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
    print_table(("start", "end", "text", "entity", "score"), rows, "No entities.")


def _show_keyphrases(phrases: tuple[Keyphrase, ...]) -> None:
    rows = [
        (phrase.text, phrase.score, styled(", ".join(linked.entity for linked in phrase.entities), "green"))
        for phrase in phrases
    ]
    print_table(("keyphrase", "score", "entities"), rows, "No keyphrases.")
