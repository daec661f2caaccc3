"""The edges of TopicRank's complete graph."""

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel


@kernel
def proximities(size: int, topics: Array, places: Array, reach: int) -> Array:
    """For each two topics, the sum of 1 / distance over their occurrences, which are given in order."""
    weights = np.zeros((size, size))
    for a in range(len(places)):
        for b in range(a + 1, len(places)):
            if places[b] - places[a] > reach:
                break
            weights[topics[a], topics[b]] += 1 / (places[b] - places[a])
    for u in range(size):
        weights[u, u] = 0
        for v in range(u):
            weights[u, v] = weights[v, u] = weights[u, v] + weights[v, u]
    return weights
