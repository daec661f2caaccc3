"""Milne and Witten's relatedness of entities, from the articles that link to both."""

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

_SOURCES_AT_ONCE = 20_000


def relatedness_of(index: Index, shared: Array, a: Array | int, b: Array | int) -> Array:
    """The measure for pairs of different entities that share at least one inlink."""
    size_a, size_b = index.indegree[a], index.indegree[b]
    distance = np.log(np.maximum(size_a, size_b) / shared)
    # The scale is 0 only if every article links to both, and then the distance is 0 too.
    scale = np.log(index.linking_pages / np.minimum(size_a, size_b))
    return np.asarray(np.maximum(1 - distance / np.maximum(scale, 1e-12), 0))


def milne_witten(index: Index, a: int, b: int) -> float:
    """In [0, 1]: 1 for the same entity, 0 with no shared inlink."""
    if a == b:
        return 1.0
    few, many = sorted((index.inlinks(a), index.inlinks(b)), key=len)
    shared = (many.take(many.searchsorted(few), mode="clip") == few).sum()
    return float(relatedness_of(index, shared, a, b)) if shared else 0.0


def milne_witten_matrix(index: Index, rows: Array, columns: Array, least_shared: int = 1) -> Array:
    """The relatedness of each row entity to each column entity; 0 under `least_shared` shared inlinks."""
    from .shared_inlinks import shared_inlinks  # loads Numba

    rows, columns = np.asarray(rows, np.int64), np.asarray(columns, np.int64)
    shared = shared_inlinks(index, rows, columns).ravel()
    cells = (shared >= least_shared).nonzero()[0]
    row, column = np.divmod(cells, len(columns))
    matrix = np.zeros((len(rows), len(columns)))
    matrix.ravel()[cells] = relatedness_of(index, shared[cells], rows[row], columns[column])
    matrix[rows[:, None] == columns] = 1
    return matrix


def nearest(index: Index, entity: int, top: int) -> list[tuple[int, float]]:
    """The other entities most related to one, best first; ties go by title."""
    sources = index.inlinks(entity)
    shared = np.zeros(len(index), np.int32)
    for start in range(0, len(sources), _SOURCES_AT_ONCE):
        np.add.at(shared, index.outlinks.take(sources[start : start + _SOURCES_AT_ONCE]).values, np.int32(1))
    shared[entity] = 0
    others = shared.nonzero()[0]
    scores = relatedness_of(index, shared[others], entity, others)
    best = np.argsort(-scores, kind="stable")[:top]
    best = best[scores[best] > 0]
    return list(zip(others[best].tolist(), scores[best].tolist(), strict=True))
