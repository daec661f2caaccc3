"""`keyphrases`, with an index or without one."""

import os

import click

from kbindex.store.index import index_folder

from ..engine import DEFAULT_TOP
from ..keyphrases import DEFAULT_METHOD, METHODS, STANDALONE_METHODS
from ..keyphrases.topicrank import LINKAGES, PICKS
from ..linking import DEFAULT_LINKER, LINKERS, PAPER_LINKER
from ..results import Keyphrase, rows
from ..standalone import DEFAULT_PIPELINE, extract_keyphrases_many
from .documents import Documents, document_options
from .options import index_option, json_option, top_option
from .output import Cell, print_each, print_table, styled

_METHOD_HELP = (
    f"{', '.join(name for name in METHODS if '-' not in name)}; "
    f"or topicrank-{{{','.join(LINKAGES)}}}-{{{','.join(PICKS)}}}."
)
_PIPELINE_HELP = (
    f"Use no index, and this spaCy pipeline or blank:xx. For {', '.join(STANDALONE_METHODS)}.  "
    f"[default where there is no index: {DEFAULT_PIPELINE}]"
)

linker_option = click.option(
    "--linker", type=click.Choice(LINKERS), help=f"[default: {DEFAULT_LINKER}; for wikirank, {PAPER_LINKER}]"
)


@click.command()
@click.option(
    "--method",
    metavar="M",
    type=click.Choice(list(METHODS)),
    default=DEFAULT_METHOD,
    show_default=True,
    help=_METHOD_HELP,
)
@top_option(DEFAULT_TOP)
@click.option("--pipeline", metavar="NAME", help=_PIPELINE_HELP)
@linker_option
@document_options
@index_option
@json_option
def keyphrases(
    documents: Documents,
    method: str,
    top: int,
    pipeline: str | None,
    linker: str | None,
    index: str | None,
    as_json: bool,
) -> None:
    """List the keyphrases of DOCS, the best first."""
    asks_for_index = index or documents.names or documents.block
    if pipeline and asks_for_index:
        raise click.UsageError(
            "--pipeline is for use without an index, so without --index, --names or --block."
        )
    # An index that was named and is missing is an error, never a reason to go without.
    has_index = asks_for_index or os.environ.get("KBINDEX") or index_folder(None).exists()
    if has_index and not pipeline:
        with documents.engine(index) as engine:
            outcomes = documents.through(engine.keyphrases_many, method=method, top=top, linker=linker)
            print_each(outcomes, as_json, rows.keyphrases, _show)
    else:
        outcomes = extract_keyphrases_many(
            documents.read(), method, top=top, pipeline=pipeline or DEFAULT_PIPELINE, **documents.where
        )
        print_each(outcomes, as_json, rows.keyphrases, _show)


def _show(phrases: tuple[Keyphrase, ...]) -> None:
    columns = ["keyphrase", "score", "entities"]
    cells: list[tuple[Cell, ...]] = [
        (phrase.text, phrase.score, styled(", ".join(linked.entity for linked in phrase.entities), "green"))
        for phrase in phrases
    ]
    if any(phrase.pages for phrase in phrases):
        columns.append("pages")
        cells = [
            (*row, ", ".join(map(str, phrase.pages))) for row, phrase in zip(cells, phrases, strict=True)
        ]
    print_table(columns, cells, "No keyphrases.")
