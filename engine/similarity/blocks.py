"""Group pairs of documents, so that work on each document is shared by many pairs."""

import numpy as np

from kbindex.util.arrays import Array, run_starts

BLOCK = 1500  # nodes and entities on each side of a block, which bounds its matrices
SMALL_BLOCK = 150  # for pairs that share few documents, and so need only a matrix's diagonal


def blocks(sizes: Array, pairs: Array, scale: float = 1) -> list[Array]:
    """The positions of the pairs, grouped so that the documents on either side of a group are small."""
    if not len(pairs):
        return []
    keys = np.zeros(len(pairs), np.int64)
    for side in pairs.T:
        documents, positions = np.unique(side, return_inverse=True)
        bands = np.cumsum(1 + sizes[documents]) // int(scale * BLOCK)
        keys = keys * (bands[-1] + 1) + bands[positions]
    order = np.argsort(keys, kind="stable")
    return [part for block in _runs(order, keys[order]) for part in _thinned(sizes, pairs, block)]


def _thinned(sizes: Array, pairs: Array, block: Array) -> list[Array]:
    rows, columns = (len(np.unique(side)) for side in pairs[block].T)
    if rows * columns < 16 * len(block) or len(block) > rows + columns:
        return [block]
    return _runs(block, np.cumsum(1 + sizes[pairs[block]].max(axis=1)) // SMALL_BLOCK)


def _runs(values: Array, keys: Array) -> list[Array]:
    return np.split(values, np.flatnonzero(run_starts(keys))[1:])
