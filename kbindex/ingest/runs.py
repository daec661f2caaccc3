"""Sort more pairs of ids than fit in memory."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..util.arrays import Array, Ragged, offsets_of, run_starts


def pack(rows: Array, values: Array) -> Array:
    pairs: Array = rows.astype(np.uint64) << np.uint64(32) | values
    return pairs


def unpack(pairs: Array, first: int, end: int) -> Ragged:
    """Sorted pairs as the rows from `first` up to `end`."""
    bounds = np.arange(first, end + 1, dtype=np.uint64) << np.uint64(32)
    return Ragged(np.searchsorted(pairs, bounds), pairs.astype(np.uint32))


def distinct(pairs: Array) -> Array:
    """Sort in place, and drop repeats."""
    pairs.sort()
    return pairs[run_starts(pairs)]


def grouped(rows: Array, values: Array, size: int) -> Ragged:
    """The distinct values of each row, sorted."""
    return unpack(distinct(pack(rows, values)), 0, size)


class PairSorter:
    """Keeps sorted runs of (row, value) pairs in one file, and merges them a range of rows at a time."""

    def __init__(self, path: Path, size: int) -> None:
        self._path = path
        self._size = size
        self._step = max(size >> 12, 1)
        self._cuts: list[Array] = []  # for each run, where in the file each step of rows begins
        self._written = 0

    def add(self, pairs: Array) -> None:
        """Keep a run of packed pairs, which must be sorted."""
        with self._path.open("ab") as file:
            file.write(pairs.data)
        bounds = np.arange(0, self._size + self._step, self._step, dtype=np.uint64) << np.uint64(32)
        self._cuts.append(np.searchsorted(pairs, bounds) + self._written)
        self._written += len(pairs)

    def is_empty(self) -> bool:
        return self._written == 0

    def merged(self, most: int) -> Iterator[tuple[int, Ragged]]:
        """All rows in order, in pieces of about `most` pairs, each with its first row."""
        cuts = np.array(self._cuts)
        pieces = offsets_of(np.diff(cuts).sum(axis=0))[:-1] // most
        steps = [*np.flatnonzero(run_starts(pieces)).tolist(), len(pieces)]
        for low, high in pairwise(steps):
            runs = [np.fromfile(self._path, np.uint64, b - a, offset=8 * a) for a, b in cuts[:, [low, high]]]
            first, end = low * self._step, min(high * self._step, self._size)
            yield first, unpack(distinct(np.concatenate(runs)), first, end)
        self._path.unlink()
