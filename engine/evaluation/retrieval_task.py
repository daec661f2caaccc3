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
    """First come the hits of a search with the default settings, and then the others of a deeper one."""
    from ..corpus.search.searcher import Searcher  # loads Numba
    from ..corpus.search.views import Viewer

    columns = {document.id: column for column, document in enumerate(documents)}
    scores = np.zeros((len(queries), len(documents)))
    with TemporaryDirectory(prefix="kbindex-") as folder:
        corpus = Corpus(folder, request.engine.index)
        corpus.add(documents, **request.where)
        searcher = Searcher(Viewer(corpus.folder, corpus.index), passages=False)
        analysed = list(searcher.analyse(queries))
        for options in SearchOptions(), SearchOptions(top=SEARCH_DEPTH):
            found = searcher.each(analysed, options)
            for row, hits in zip(scores, request.results(found), strict=True):
                row[[columns[hit.id] for hit in hits]] += [1 + hit.score for hit in hits]
    return scores
