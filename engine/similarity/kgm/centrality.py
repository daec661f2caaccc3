"""Closeness in a small graph, given as a square matrix of edge weights with 0 for no edge."""

import numpy as np

from kbindex.util.arrays import Array


def closeness(weights: Array) -> Array:
    """The inverse of the mean distance to the nodes within reach, times the share that are within reach.

    Direction is ignored, and an edge is as long as the inverse of its weight.
    """
    size = len(weights)
    with np.errstate(divide="ignore"):
        distances = 1 / np.maximum(weights, weights.T)
    np.fill_diagonal(distances, 0)
    for via in range(size):
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    reachable = np.isfinite(distances)
    reached, total = reachable.sum(axis=1) - 1, distances.sum(axis=1, where=reachable)
    result: Array = np.divide(reached**2, total * (size - 1), out=np.zeros(size), where=reached > 0)
    return result
