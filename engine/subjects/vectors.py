"""Cosines with many `int8` vectors at once."""

import numpy as np

from kbindex.util.arrays import Array

_BLOCK = 2048  # rows that are turned into floats at a time, so that they stay in the processor's cache


class Vectors:
    """Sums of products of 8-bit numbers are exact in `float32`, so a batch never changes a result."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self._scales = _scales(rows)

    def cosines(self, others: Array) -> Array:
        """A row for each of `others`."""
        found, given = np.empty((len(others), len(self.rows)), np.float32), others.astype(np.float32)
        for first in range(0, len(self.rows), _BLOCK):
            block = slice(first, first + _BLOCK)
            found[:, block] = (given @ self.rows[block].astype(np.float32).T) * self._scales[block]
        found *= _scales(others)[:, None]
        return found


def _scales(rows: Array) -> Array:
    squares = np.einsum("ij,ij->i", rows, rows, dtype=np.int32)
    scales: Array = np.maximum(squares, 1).astype(np.float32) ** -0.5
    return scales


def highest(values: Array, count: int) -> Array:
    """The positions of the highest positive values, the highest first; ties go to the earliest."""
    # At least `count` values reach the lowest of `count` maxima, and few others do.
    groups = 8 * count
    maxima = values[: len(values) // groups * groups].reshape(groups, -1).max(axis=1, initial=0)
    rows = (values >= max(np.sort(maxima)[-count], 1e-9)).nonzero()[0]
    best: Array = rows[np.argsort(-values[rows], kind="stable")[:count]]
    return best
