"""Group pairs of documents, so that work on each document is shared by many pairs."""

import numpy as np

from kbindex.arrays import Array, run_starts

BLOCK = 1500  # nodes and entities on each side of a block, which bounds its matrices


def blocks(sizes: Array, pairs: Array) -> list[Array]:
    """The positions of the pairs, grouped so that the documents on either side of a group are small."""
    if not len(pairs):
        return []
    keys = np.zeros(len(pairs), np.int64)
    for side in pairs.T:
        documents, positions = np.unique(side, return_inverse=True)
        bands = np.cumsum(1 + sizes[documents]) // BLOCK
        keys = keys * (bands[-1] + 1) + bands[positions]
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(run_starts(keys[order]))[1:])
