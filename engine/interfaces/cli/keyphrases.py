"""`keyphrases`, with an index or without one."""

import os
from functools import partial
from pathlib import Path

import click

from kbindex.store.index import index_folder

from ...options.text import (
    STANDALONE_METHODS,
    KeyphraseOptions,
)
from ...queries import KEYPHRASES
from ...results import Keyphrase
from ..standalone import DEFAULT_PIPELINE, extract_keyphrases_many
from .declared import print_results, query_command
from .documents import Documents
from .output import Cell, print_each, print_table, styled
from .tables import out_option, write_documents

_PIPELINE_HELP = (
    f"Use no index, and this spaCy pipeline or blank:xx. For {', '.join(STANDALONE_METHODS)}.  "
    f"[default where there is no index: {DEFAULT_PIPELINE}]"
)


@query_command(KEYPHRASES)
@click.option("--pipeline", metavar="NAME", help=_PIPELINE_HELP)
@out_option
def keyphrases(
    documents: Documents,
    options: KeyphraseOptions,
    pipeline: str | None,
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    asks_for_index = index or documents.names or documents.block
    if pipeline and asks_for_index:
        raise click.UsageError(
            "--pipeline is for use without an index, so without --index, --names or --block."
        )
    # An index that was named and is missing is an error, never a reason to go without.
    has_index = asks_for_index or os.environ.get("KBINDEX") or index_folder(None).exists()
    if has_index and not pipeline:
        with documents.engine(index) as engine:
            print_results(KEYPHRASES, engine, documents, options, as_json, _show, out=out)
    else:
        outcomes = extract_keyphrases_many(
            documents.read(),
            options.method,
            top=options.top,
            pipeline=pipeline or DEFAULT_PIPELINE,
            **documents.where,
        )
        row_of = partial(KEYPHRASES.row, options)
        if out:
            return write_documents(out, outcomes, Keyphrase, as_json, row_of)
        print_each(outcomes, as_json, row_of, _show)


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
