"""Correlate the similarity of documents with people's ratings."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kbindex.util.arrays import Array

from .lexical import stem_counts, tfidf_cosines
from .metrics import correlations
from .sets import read_similarity
from .trials import Request, Run, Scorer, Trial, draws


def trial(request: Request) -> Trial:
    records, rated = read_similarity(request.folder, request.split)
    pairs = rated.named_pairs()

    def scorer(scores: Array) -> Scorer:
        return lambda rows: correlations(scores[rows], rated.scores[rows])

    runs = [Run(name, scorer(request.similarities(name, records, pairs=pairs))) for name in request.methods]
    cosines = tfidf_cosines(stem_counts(request.engine.index, records), rated.pairs)
    runs.append(Run("tf-idf", scorer(cosines), baseline=True))
    return Trial(rated.split, rated.subsets, [1] * len(pairs), runs, partial(resample_pairs, rated.pairs))


def resample_pairs(pairs: Array, items: Array) -> Iterator[Array]:
    """Pairs that share a document are not independent, so each group of such pairs is drawn whole.

    Where most pairs are in one group, documents are drawn, and a pair counts once for each two copies.
    """
    documents, ends = np.unique(pairs[items], return_inverse=True)
    a, b = ends.reshape(-1, 2).T
    graph = coo_array((np.ones(len(a)), (a, b)), (len(documents), len(documents)))
    count, groups = connected_components(graph, directed=False)
    if 2 * np.bincount(groups[a]).max() > len(items):
        return (items.repeat(times[a] * times[b]) for times in draws(len(documents)))
    return (items.repeat(times[groups[a]]) for times in draws(count))
