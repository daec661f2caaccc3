"""Weighted PageRank of a document's graph."""

import numpy as np

from kbindex.arrays import Array
from kbindex.jit import kernel

DAMPING = 0.85
_TOLERANCE = 1e-12  # on the sum of the changes in one step


def pagerank(weights: Array) -> Array:
    """Of a square matrix, with 0 for no edge."""
    sources, targets = np.divmod(np.flatnonzero(weights), max(len(weights), 1))
    return pagerank_of_edges(len(weights), sources, targets, weights[sources, targets])


@kernel
def pagerank_of_edges(size: int, sources: Array, targets: Array, weights: Array) -> Array:
    """The ranks sum to 1. From a node with no edge out, the walk goes anywhere."""
    out, ranks, passed = np.zeros(size), np.zeros(size), np.zeros(size)
    for edge in range(len(sources)):
        out[sources[edge]] += weights[edge]
    change = 1.0
    while change > _TOLERANCE:
        arriving = np.zeros(size)
        for edge in range(len(sources)):
            arriving[targets[edge]] += passed[sources[edge]] * weights[edge]
        anywhere = (1 - arriving.sum()) / size
        change = 0.0
        for node in range(size):
            rank = arriving[node] + anywhere
            change += abs(rank - ranks[node])
            ranks[node] = rank
            if out[node] > 0:
                passed[node] = DAMPING * rank / out[node]
    return ranks
