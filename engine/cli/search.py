"""`search`: the stored documents nearest to each query."""

from functools import partial

import click

from ..bulk.pairs import Compared
from ..corpus.search.filters import DEPTH, SearchFilter
from ..documents import Analysed
from ..engine import DEFAULT_TOP
from ..results import Hit, Similarity
from .explain import print_explanation
from .options import Documents, document_options, gathered, index_option, json_option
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
@click.option("--top", metavar="N", type=click.IntRange(min=1), default=DEFAULT_TOP, show_default=True)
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
    top: int,
    explain: bool,
    exhaustive: bool,
    only: SearchFilter,
    index: str | None,
    as_json: bool,
) -> None:
    """Find the stored documents nearest to each of DOCS.

    --id and the filters may be repeated. A hit passes every filter.
    """
    if ids and (documents.docs or documents.texts):
        raise click.UsageError("Give either documents or --id, not both.")
    with documents.engine(index) as engine:
        corpus = engine.corpus(folder)
        outcomes = (
            (
                Analysed(
                    name,
                    corpus.search_by_id(name, top=top, only=only, explain=explain, exhaustive=exhaustive),
                )
                for name in ids
            )
            if ids
            else corpus.search_many(
                documents.read(),
                top=top,
                only=only,
                explain=explain,
                exhaustive=exhaustive,
                workers=documents.workers,
                scheduler=documents.scheduler,
            )
        )
        print_each(outcomes, as_json, lambda hits: {"hits": hits}, partial(_show, engine.index.fingerprint))


def _show(fingerprint: str, hits: tuple[Hit, ...]) -> None:
    print_table(("document", "score"), [(str(hit.id), hit.score) for hit in hits], "No hits.")
    for hit in hits:
        if hit.explanation:
            found = Similarity(hit.score, "search", fingerprint, hit.explanation)
            print_explanation(Compared("query", hit.id, found), _MATCHES_SHOWN)
