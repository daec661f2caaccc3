"""`keyphrases`, with an index or without one."""

import os
from contextlib import ExitStack

import click

from kbindex.store.index import index_folder

from ..engine import DEFAULT_TOP
from ..keyphrases import DEFAULT_METHOD, METHODS, STANDALONE_METHODS
from ..keyphrases.topicrank import LINKAGES, PICKS
from ..results import Keyphrase
from ..standalone import DEFAULT_PIPELINE, extract_keyphrases_many
from .options import Documents, document_options, index_option, json_option, linker_option
from .output import Cell, print_each, print_table, styled

_METHOD_HELP = (
    f"{', '.join(name for name in METHODS if '-' not in name)}; "
    f"or topicrank-{{{','.join(LINKAGES)}}}-{{{','.join(PICKS)}}}."
)
_PIPELINE_HELP = (
    f"Use no index, and this spaCy pipeline or blank:xx. For {', '.join(STANDALONE_METHODS)}.  "
    f"[default where there is no index: {DEFAULT_PIPELINE}]"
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
@click.option("--top", metavar="N", type=click.IntRange(min=1), default=DEFAULT_TOP, show_default=True)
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
    with ExitStack() as stack:
        if has_index and not pipeline:
            outcomes = stack.enter_context(documents.engine(index)).keyphrases_many(
                documents.read(),
                method=method,
                top=top,
                linker=linker,
                workers=documents.workers,
                scheduler=documents.scheduler,
            )
        else:
            outcomes = extract_keyphrases_many(
                documents.read(),
                method,
                top=top,
                pipeline=pipeline or DEFAULT_PIPELINE,
                workers=documents.workers,
                scheduler=documents.scheduler,
            )
        print_each(outcomes, as_json, lambda phrases: {"keyphrases": phrases}, _show)


def _show(phrases: tuple[Keyphrase, ...]) -> None:
    columns = ["keyphrase", "score", "entities"]
    rows: list[tuple[Cell, ...]] = [
        (phrase.text, phrase.score, styled(", ".join(linked.entity for linked in phrase.entities), "green"))
        for phrase in phrases
    ]
    if any(phrase.pages for phrase in phrases):
        columns.append("pages")
        rows = [(*row, ", ".join(map(str, phrase.pages))) for row, phrase in zip(rows, phrases, strict=True)]
    print_table(columns, rows, "No keyphrases.")
