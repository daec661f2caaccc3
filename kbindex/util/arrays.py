"""Array shapes that the index and the engine share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def offsets_of(lengths: ArrayLike) -> Array:
    """Where each of some consecutive runs begins, and last where they all end."""
    lengths = np.asarray(lengths, np.int64)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=offsets[1:])
    return offsets


def spans(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """The offsets and the concatenation of `range(start, start + length)` for each pair."""
    offsets = offsets_of(lengths)
    return offsets, (starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1])


def run_starts(values: Array) -> Array:
    """A mask of the first item in each run of equal values."""
    first = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def stable_order(numbers: Array) -> Array:
    """A stable `argsort` of numbers from 0 to 2**31. NumPy sorts values much faster than positions."""
    packed = numbers.astype(np.int64) << 32 | np.arange(len(numbers))
    packed.sort()
    return packed & 0xFFFFFFFF


def distinct_places(values: Array) -> tuple[Array, Array]:
    """The distinct values, sorted, and the place of each value among them. Faster than `np.unique` on few."""
    ordered = np.sort(values)
    distinct = ordered[run_starts(ordered)]
    return distinct, distinct.searchsorted(values)


def positions(ordered: Array, values: Array) -> Array:
    """Where each value stands in a sorted array; the array's length for those that are not in it."""
    found = np.full(len(values), len(ordered))
    if len(ordered):
        order = np.argsort(values)  # sorted searches miss the processor's cache less
        at = np.minimum(np.searchsorted(ordered, values[order]), len(ordered) - 1)
        found[order] = np.where(ordered[at] == values[order], at, len(ordered))
    return found


@dataclass(frozen=True, slots=True)
class Ragged:
    """Rows of different lengths: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    values: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        values = np.array([value for row in rows for value in row], np.uint32)
        return cls(offsets_of([len(row) for row in rows]), values)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: SupportsIndex) -> Array:
        row = row.__index__()
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    def rows(self) -> Array:
        """The row of each value."""
        return np.arange(len(self)).repeat(self.lengths())

    def take(self, rows: Array) -> "Ragged":
        starts = self.offsets[rows]
        offsets, positions = spans(starts, self.offsets[1:][rows] - starts)
        return Ragged(offsets, self.values[positions])


@dataclass(frozen=True, slots=True)
class PaddedRagged(Ragged):
    """Gives an empty row for any row past the end."""

    def __getitem__(self, row: SupportsIndex) -> Array:
        return Ragged.__getitem__(self, row) if row.__index__() < len(self) else self.values[:0]


@dataclass(frozen=True, slots=True)
class Padded:
    """An array that gives 0 past its end, with no copy made."""

    values: Array

    def __getitem__(self, rows: Array | int) -> Any:
        return self.values.take(rows, mode="clip") * (np.asarray(rows) < len(self.values))


def quantised(vectors: Array) -> Array:
    """Each row's direction in 8 bits."""
    scaled: Array = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9))
    return scaled.astype(np.int8)


def unit_rows(matrix: Array) -> Array:
    """Scale each row to length 1, in place. Rows of zeros stay."""
    matrix /= np.maximum(np.sqrt(np.einsum("...i,...i", matrix, matrix)), 1e-12)[..., None]
    return matrix
