"""Divide a sample's vectors into groups, and learn to place any other vector.

Each vector is first averaged with its nearest neighbours, which lets k-means follow groups that are neither
round nor of one size. The number of groups is the one with the best modularity in the graph of neighbours.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from kbindex.util.arrays import Array, unit_rows

NEIGHBOURS = 15
COUNTS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 28, 33, 40)  # those tried when none is given
MOST_OUTLIERS = 0.12
_DIMENSIONS = 64  # that k-means works in
_RIDGE = 3
_STRAY = 0.5  # of the usual likeness to one's nearest neighbours
_BLOCK = 1000


@dataclass(frozen=True, slots=True)
class Partition:
    groups: Array  # of each vector of the sample, from 0, with none unused
    is_outlier: Array
    centres: Array  # unit rows
    weights: Array  # a linear classifier, with a column for each group

    def place(self, vectors: Array) -> tuple[Array, Array]:
        """The group of each vector, and by how much it leads the next."""
        scores = vectors @ self.weights
        best = np.sort(scores, axis=1)[:, -2:]
        return scores.argmax(axis=1), best[:, -1] - best[:, 0]


def partition_of(vectors: Array, count: int | None) -> Partition:
    """With a `count` there are no outliers, and that many groups unless fewer vectors differ."""
    size = len(vectors)
    neighbours = min(NEIGHBOURS, max(round(0.7 * size**0.5), 1), size // (2 * (count or 1)))
    nearest = _nearest(vectors, neighbours)
    graph = nearest + nearest.T
    points = _smoothed(vectors, graph, max(_DIMENSIONS, count or 0))
    distinct = len(np.unique(points.round(3), axis=0))
    if count:
        groups = _k_means(points, min(count, distinct), tries=10 if count <= COUNTS[-1] else 1)
    else:
        tried = [each for each in COUNTS if each <= max(min(distinct, size // 2), 1)]
        best = max(tried, key=lambda each: _modularity(graph, _k_means(points, each, tries=2)))
        groups = _k_means(points, best, tries=10)
    # Averaging drags a document at a border after its neighbours. Its own vector has the last word.
    gram = vectors.T @ vectors + _RIDGE * np.eye(vectors.shape[1], dtype=np.float32)
    weights = np.linalg.solve(gram, (_members(groups) @ vectors).T)
    if len(np.unique(placed := (vectors @ weights).argmax(axis=1))) == weights.shape[1]:
        groups = placed
    is_outlier = np.zeros(size, np.bool_) if count or size < 2 else _outliers(nearest, graph, groups)
    return Partition(groups, is_outlier, unit_rows(_members(groups) @ vectors), weights)


def _nearest(vectors: Array, neighbours: int) -> csr_matrix:
    """Each row holds the cosines of its nearest others."""
    size = len(vectors)
    columns, cosines = np.zeros((size, neighbours), np.int64), np.zeros((size, neighbours), np.float32)
    for start in range(0, size if neighbours else 0, _BLOCK):
        block = slice(start, start + _BLOCK)
        products = vectors[block] @ vectors.T
        np.fill_diagonal(products[:, block], -2)
        columns[block] = products.argpartition(-neighbours, axis=1)[:, -neighbours:]
        cosines[block] = np.take_along_axis(products, columns[block], axis=1)
    offsets = neighbours * np.arange(size + 1)
    return csr_matrix((cosines.ravel().clip(1e-3), columns.ravel(), offsets), (size, size))


def _smoothed(vectors: Array, graph: csr_matrix, dimensions: int) -> Array:
    walk = normalize(graph, "l1")
    # A little of its own vector keeps apart two documents that have the same neighbours.
    points = unit_rows(unit_rows(walk @ unit_rows(walk @ vectors)) + 0.1 * vectors)
    if min(points.shape) <= dimensions:
        return points
    return np.asarray(points @ randomized_svd(points, dimensions, n_iter=2, random_state=0)[2].T)


def _k_means(points: Array, count: int, tries: int) -> Array:
    found = KMeans(count, n_init=tries, random_state=0).fit(points).labels_
    return np.asarray(np.unique(found, return_inverse=True)[1])


def _members(groups: Array) -> csr_matrix:
    """A row for each group, with 1 for each of its members."""
    return csr_matrix((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))


def _modularity(graph: csr_matrix, groups: Array) -> float:
    """Plain modularity joins small subjects in a large graph, so the resolution grows with its size."""
    members, resolution = _members(groups), np.interp(len(groups) ** 0.5, (7, 22), (0.6, 3))
    between = (members @ graph @ members.T).toarray() / max(graph.sum(), 1e-9)
    return float(between.trace() - resolution * (between.sum(axis=0) ** 2).sum())


def _outliers(nearest: csr_matrix, graph: csr_matrix, groups: Array) -> Array:
    """Those that are like nothing else, and then those whose neighbours are mostly in other groups."""
    ties = (_members(groups) @ graph).toarray()
    loyalty = ties[groups, np.arange(len(groups))] / ties.sum(axis=0)
    likeness = np.sort(nearest.data.reshape(len(groups), -1), axis=1)[:, -3:].mean(axis=1)
    loyalty[likeness < _STRAY * np.median(likeness)] = 0
    worst = np.argsort(loyalty, kind="stable")[: int(MOST_OUTLIERS * len(groups))]
    return np.isin(np.arange(len(groups)), worst[loyalty[worst] < 0.5])
