"""`search`: the stored documents nearest to each query."""

from functools import partial
from typing import Any

import click

from ..bulk.pairs import Compared
from ..corpus.search.filters import DEPTH, SearchFilter
from ..documents import Analysed
from ..engine import DEFAULT_TOP
from ..results import Hit, Similarity, rows
from .documents import Documents, document_options
from .explain import print_explanation
from .options import gathered, index_option, json_option, top_option
from .output import print_each, print_table

_MATCHES_SHOWN = 12

_filter_options = gathered(
    "only",
    SearchFilter,
    click.option("--entity", "entities", metavar="NAME", multiple=True, help="Only hits that link to this."),
    click.option("--type", "types", metavar="CLASS", multiple=True, help="Only hits with an entity of it."),
    click.option(
        "--category", "categories", metavar="NAME", multiple=True, help="Only hits with an entity in it."
    ),
    click.option(
        "--depth",
        metavar="N",
        type=click.IntRange(min=0),
        default=DEPTH,
        show_default=True,
        help="Levels of subcategories to take in.",
    ),
)


@click.command()
@click.option("--corpus", "folder", metavar="DIR", required=True, help="What `kbindex corpus add` made.")
@click.option("--id", "ids", metavar="ID", multiple=True, help="Take a stored document as the query.")
@top_option(DEFAULT_TOP)
@click.option("--explain", is_flag=True, help="Show what each score is made of.")
@click.option("--exhaustive", is_flag=True, help="Score every document, not just the likely ones. Slow.")
@_filter_options
@document_options
@index_option
@json_option
def search(
    documents: Documents,
    folder: str,
    ids: tuple[str, ...],
    index: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the stored documents nearest to each of DOCS.

    --id and the filters may be repeated. A hit passes every filter.
    """
    if ids and (documents.docs or documents.texts):
        raise click.UsageError("Give either documents or --id, not both.")
    with documents.engine(index) as engine:
        corpus = engine.corpus(folder)
        by_id = (Analysed(name, corpus.search_by_id(name, **options)) for name in ids)
        outcomes = by_id if ids else documents.through(corpus.search_many, **options)
        print_each(outcomes, as_json, rows.hits, partial(_show, engine.index.fingerprint))


def _show(fingerprint: str, hits: tuple[Hit, ...]) -> None:
    print_table(("document", "score"), [(str(hit.id), hit.score) for hit in hits], "No hits.")
    for hit in hits:
        if hit.explanation:
            found = Similarity(hit.score, "search", fingerprint, hit.explanation)
            print_explanation(Compared("query", hit.id, found), _MATCHES_SHOWN)
