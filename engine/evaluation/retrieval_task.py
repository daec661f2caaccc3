"""Rank all documents for each query, and score the rankings with binary relevance."""

from collections.abc import Sequence
from tempfile import TemporaryDirectory

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from ..corpus.corpus import Corpus
from ..documents import Record
from ..options.search import SearchOptions
from ..similarity.pairs import MAX_PAIRS
from .lexical import bm25, stem_counts
from .metrics import ranking_metrics
from .sets import read_retrieval
from .trials import Request, Run, Scorer, Trial, mean_of

SEARCH_DEPTH = 1000  # as at TREC


def trial(request: Request) -> Trial:
    documents, queries = read_retrieval(request.folder, request.split)

    def scorer(scores: Array) -> Scorer:
        rankings = np.argsort(-scores, axis=1, kind="stable")
        return mean_of([ranking_metrics(np.isin(*both)) for both in zip(rankings, queries.gold, strict=True)])

    runs = [Run(name, scorer(_scores(request, name, queries.records, documents))) for name in request.methods]
    counts, first = stem_counts(request.engine.index, [*queries.records, *documents]), len(queries.records)
    runs.append(Run("bm25", scorer(bm25(counts[:first], counts[first:])), baseline=True))
    return Trial(queries.split, queries.subsets, list(map(len, queries.gold)), runs)


def _scores(request: Request, method: str, queries: Sequence[Record], documents: Sequence[Record]) -> Array:
    """A row of all documents' scores for each query."""
    if method == "search":
        return _searched(request, queries, documents)
    if len(queries) * len(documents) > MAX_PAIRS:
        raise QueryError(
            f"{request.folder}: its queries and documents make more than {MAX_PAIRS:,} pairs; "
            "score fewer queries at a time with `split=`"
        )
    return request.similarities(method, queries, against=documents).reshape(len(queries), -1)


def _searched(request: Request, queries: Sequence[Record], documents: Sequence[Record]) -> Array:
    """Scores that follow the order of the hits. No syntax is read in the queries."""
    from ..corpus.search.searcher import Search, Searcher  # loads Numba
    from ..corpus.search.views import Viewer

    columns = {document.id: column for column, document in enumerate(documents)}
    scores = np.zeros((len(queries), len(documents)))
    with TemporaryDirectory(prefix="kbindex-") as folder:
        corpus = Corpus(folder, request.engine.index)
        corpus.add(documents, **request.where)
        viewer = Viewer(corpus.folder, corpus.index)
        with viewer.open() as view:
            for own, query in zip(scores, request.results(Searcher(viewer).analyse(queries)), strict=True):
                hits = Search(view, SearchOptions(), query).documents(SEARCH_DEPTH)
                ids = view.snapshot.ids([row for row, _ in hits])
                own[[columns[name] for name in ids]] = np.arange(len(ids), 0, -1)
    return scores
