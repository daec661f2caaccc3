"""PageRank, of the knowledge base's links and of a document's graphs."""

import numpy as np

from .arrays import Array, offsets_of
from .jit import kernel

DAMPING = 0.85
EXACT = 1e-12  # a tolerance that small graphs can afford


def pagerank_of_matrix(weights: Array) -> Array:
    """The ranks of a graph given as a square matrix, with 0 for no edge."""
    sources, targets = np.divmod(np.flatnonzero(weights), max(len(weights), 1))
    offsets = offsets_of(np.bincount(sources, minlength=len(weights)))
    return pagerank(offsets, targets, weights[sources, targets], EXACT)


@kernel
def pagerank(offsets: Array, targets: Array, weights: Array | None, tolerance: float) -> Array:
    """The ranks of a graph whose edges are in order of source. They sum to 1.

    From a node with no edge out, the walk goes anywhere. `tolerance` is on the sum of one step's changes.
    """
    size = len(offsets) - 1
    out, ranks, change = np.zeros(size), np.zeros(size), 1.0
    for source in range(size):
        ranks[source] = 1 / size
        for edge in range(offsets[source], offsets[source + 1]):
            out[source] += 1.0 if weights is None else weights[edge]
    while change > tolerance:
        arriving = np.zeros(size)
        for source in range(size):
            share = DAMPING * ranks[source] / out[source]
            for edge in range(offsets[source], offsets[source + 1]):
                arriving[targets[edge]] += share if weights is None else share * weights[edge]
        anywhere, change = (1 - arriving.sum()) / size, 0.0
        for node in range(size):
            rank = arriving[node] + anywhere
            change += abs(rank - ranks[node])
            ranks[node] = rank
    return ranks
