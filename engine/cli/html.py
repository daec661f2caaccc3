"""Results as web pages that need no other file."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click

from kbindex.errors import DocumentError

from ..bulk.pairs import Compared
from ..comparison import Comparison
from ..documents.records import Failure, Identifier, Record
from ..engine import Engine
from ..results import KeyphraseGraph
from ..similarity import GraphSettings

Records = Iterable[Record | Failure]


def graph_page(name: str, graph: KeyphraseGraph) -> str:
    from ..results.html import document  # which loads Jinja

    return document(f"Keyphrase graph of {name}", "graph", graph)


def write_comparison(
    engine: Engine,
    file: str,
    records: Records,
    others: Records | None,
    pairs: Iterable[tuple[Identifier, Identifier]] | None,
    method: str,
    settings: GraphSettings,
    explain: bool,
) -> Compared:
    from ..results.html import document

    if Path(file).suffix.lower() not in (".html", ".htm"):  # a slip must not overwrite a document
        raise click.UsageError("--html takes the file to write, whose name ends in .html.")
    a, b = _pair(records, others, pairs)
    found = Comparison.of(engine, (str(a.id), str(b.id)), (a.text, b.text), method, settings)
    try:
        Path(file).write_text(document(f"Similarity of {a.id} and {b.id}", "comparison", found), "utf-8")
    except OSError as error:
        raise DocumentError(f"{file}: cannot be written ({error.strerror}); choose another place") from error
    return Compared(a.id, b.id, found.result if explain else replace(found.result, explanation=None))


def _pair(
    records: Records, others: Records | None, pairs: Iterable[tuple[Identifier, Identifier]] | None
) -> list[Record]:
    chosen = [*islice(records, 3), *islice(others or (), 3)]
    if pairs is not None or len(chosen) != 2:
        raise click.UsageError("--html shows one pair; give just two documents, and no --pairs.")
    for record in chosen:
        if isinstance(record, Failure):
            raise DocumentError(f"{record.id}: {record.error}")
    return [record for record in chosen if isinstance(record, Record)]
