"""`search`: the stored documents nearest to each query."""

from functools import partial

import click

from ...documents import Analysed
from ...options.search import SearchOptions
from ...queries import SEARCH
from ...results import Hit, Passage, Similarity
from ...similarity.pairs import Compared
from .declared import query_command
from .documents import Documents
from .explain import print_explanation
from .output import print_each, print_table

_MATCHES_SHOWN = 12


@query_command(SEARCH)
@click.option("--corpus", "folder", metavar="DIR", required=True, help="What `kbindex corpus add` made.")
@click.option(
    "--id", "ids", metavar="ID", multiple=True, help="Take a stored document as the query. May be repeated."
)
def search(
    documents: Documents,
    options: SearchOptions,
    folder: str,
    ids: tuple[str, ...],
    index: str | None,
    as_json: bool,
) -> None:
    """A hit passes every filter."""
    if ids and (documents.docs or documents.texts):
        raise click.UsageError("Give either documents or --id, not both.")
    with documents.engine(index) as engine:
        corpus = engine.corpus(folder)
        by_id = (Analysed(name, corpus.search_by_id(name, **options.keywords())) for name in ids)
        outcomes = by_id if ids else documents.through(corpus.search_many, **options.keywords())
        print_each(outcomes, as_json, partial(SEARCH.row, options), partial(_show, engine.index.fingerprint))


def _show(fingerprint: str, hits: tuple[Hit, ...]) -> None:
    print_table(
        ("document", "score", "passage"),
        [(str(hit.id), hit.score, _cell(hit.passage)) for hit in hits],
        "No hits.",
    )
    for hit in hits:
        if hit.explanation:
            found = Similarity(hit.score, "search", fingerprint, hit.explanation)
            print_explanation(Compared("query", hit.id, found), _MATCHES_SHOWN)


def _cell(passage: Passage | None) -> str:
    if passage is None:
        return ""
    return (f"Page {passage.page}: " if passage.page else "") + " ".join(passage.text.split())
