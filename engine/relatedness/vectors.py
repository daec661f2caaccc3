"""Sparse vectors over entities, and the concept vectors of explicit semantic analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from kbindex.util.arrays import Array, Ragged, offsets_of
from kbindex.util.jit import kernel, leaf

if TYPE_CHECKING:
    from kbindex import Index
    from kbindex.names.terms import Terms

    from ..text.document import Document

_LOW = np.uint64(0xFFFFFFFF)
_HALF = np.uint64(32)
_ZERO, _ONE, _WINDOW = np.uint64(0), np.uint64(1), np.uint64(1 << 16)
_SCATTER = 0x61C88647


@dataclass(frozen=True, slots=True)
class SparseVector:
    """Weighted entities, concepts or words. Cosines need vectors of unit length, or empty ones."""

    ids: Array  # sorted
    weights: Array  # float32, positive

    def __len__(self) -> int:
        return len(self.ids)

    def shared(self, other: "SparseVector") -> tuple[Array, Array]:
        """The ids in both, sorted, and what each adds to the cosine."""
        ids, here, there = np.intersect1d(self.ids, other.ids, assume_unique=True, return_indices=True)
        return ids, self.weights[here].astype(np.float64) * other.weights[there]


def strongest_sum(rows: Ragged, row_weights: Array, value_weights: Array, top: int) -> SparseVector:
    """The `top` heaviest entries of a weighted sum of sorted rows; of equal ones, the lowest ids.

    `value_weights` stand beside `rows.values`. No weight may be negative.
    """
    return _strongest(rows, np.arange(len(rows)), row_weights, np.asarray(value_weights, np.float32), top)


def concept_vector(document: "Document", top: int) -> SparseVector:
    """The entities whose own texts are most like the document (Gabrilovich and Markovitch, 2007)."""
    index, terms = document.index.terms, document.terms
    return _strongest(index.postings, terms.ids, terms.weights, index.weights, top)


def main_terms(index: "Index", terms: "Terms", concepts: Array) -> Array:
    """For each of a text's concepts, which are sorted, the position of the term that adds most to it."""
    postings, main = index.terms.postings, np.zeros(len(concepts), np.int64)
    most = np.zeros(len(concepts), np.float32)
    _main(
        postings.offsets, postings.values, index.terms.weights, terms.ids, terms.weights, concepts, most, main
    )
    return main


def stacked(vectors: Sequence[SparseVector]) -> tuple[Array, Array, Array]:
    """Where each vector begins, all their ids and all their weights, as in a compressed sparse row matrix."""
    ids, weights = [vector.ids for vector in vectors], [vector.weights for vector in vectors]
    return offsets_of(list(map(len, ids))), np.concatenate(ids), np.concatenate(weights)


def cosines(vectors: Sequence[SparseVector], pairs: ArrayLike) -> Array:
    """The cosine of each pair of positions in `vectors`; 0 where either is empty."""
    sides = np.asarray(pairs, np.int64).ravel()
    (offsets, ids, weights), found = stacked(vectors), np.zeros(len(sides) // 2)
    longest = int((offsets[1:] - offsets[:-1]).max())
    table = np.empty(16 << longest.bit_length(), np.uint32)  # so sparse that most probes end at once
    _dot(offsets, ids, weights, sides, table, found)
    return found


def _strongest(rows: Ragged, chosen: Array, row_weights: Array, weights: Array, top: int) -> SparseVector:
    entries = _sum(rows.offsets, rows.values, weights, chosen, np.asarray(row_weights, np.float32))
    if len(entries) > top:
        entries.partition(len(entries) - top - 1)
        entries = entries[len(entries) - top :]
    entries = ~entries << _HALF | entries >> _HALF
    entries.sort()
    return SparseVector(*_unpack(entries))


@kernel
def _sum(offsets: Array, values: Array, weights: Array, chosen: Array, row_weights: Array) -> Array:
    """The positive sums, each packed into a uint64 that sorts by weight and then by falling id.

    Rows numbered -1 are skipped. Rows are sorted, so ids are summed a window at a time, within the cache.
    """
    nexts, ends, total = np.zeros(len(chosen), np.uint64), np.zeros(len(chosen), np.uint64), 0
    for at, row in enumerate(chosen):
        if row >= 0:
            nexts[at], ends[at] = offsets[row], offsets[row + 1]
            total += offsets[row + 1] - offsets[row]
    entries, met, sums = np.empty(total, np.uint64), np.empty(total, np.uint32), np.zeros(_WINDOW, np.float32)
    bits, kept, low = sums.view(np.uint32), _ZERO, _ZERO  # an unsigned index needs no check for a sign
    while low <= _LOW:
        high, low, count = low + _WINDOW, _LOW + _ONE, _ZERO
        for at in range(len(chosen)):
            entry, end, row_weight = nexts[at], ends[at], row_weights[at]
            while entry < end and values[entry] < high:
                met[count] = values[entry]
                sums[values[entry] % _WINDOW] += row_weight * weights[entry]
                entry, count = entry + _ONE, count + _ONE
            nexts[at] = entry
            if entry < end:
                low = min(low, np.uint64(values[entry]))
        for value in met[:count]:
            weight, bits[value % _WINDOW] = bits[value % _WINDOW], 0
            entries[kept] = np.uint64(weight) << _HALF | _LOW - value
            kept += np.uint64(weight > 0)
    return entries[:kept]


@kernel
def _unpack(entries: Array) -> tuple[Array, Array]:
    ids, bits = np.empty(len(entries), np.uint32), np.empty(len(entries), np.uint32)
    weights, squares = bits.view(np.float32), 0.0
    for at in range(len(entries)):
        ids[at], bits[at] = entries[at] >> _HALF, entries[at] & _LOW
        squares += np.float64(weights[at]) ** 2
    for at in range(len(entries)):
        weights[at] /= np.sqrt(squares)
    return ids, weights


@leaf
def _main(
    offsets: Array,
    values: Array,
    weights: Array,
    rows: Array,
    row_weights: Array,
    ids: Array,
    most: Array,
    main: Array,
) -> None:
    for at in range(len(rows)):
        if rows[at] < 0:
            continue
        place = 0
        for entry in range(offsets[rows[at]], offsets[rows[at] + 1]):
            while place < len(ids) and ids[place] < values[entry]:
                place += 1
            added = row_weights[at] * weights[entry]
            if place < len(ids) and ids[place] == values[entry] and added > most[place]:
                most[place], main[place] = added, at


@leaf
def _dot(offsets: Array, ids: Array, weights: Array, sides: Array, table: Array, found: Array) -> None:
    """`table` is a hash table from the first vector's ids to their places, counted from 1.

    It is filled again only when the first vector of the pair changes.
    """
    held, mask = -1, len(table) - 1
    for pair in range(len(found)):
        a, b = sides[2 * pair], sides[2 * pair + 1]
        before, total = offsets[a] - 1, 0.0
        if a != held:
            table[:], held = 0, a
            for at in range(offsets[a], offsets[a + 1]):
                slot = (np.int64(ids[at]) * _SCATTER >> 16) & mask
                while table[slot]:
                    slot = (slot + 1) & mask
                table[slot] = at - before
        for at in range(offsets[b], offsets[b + 1]):
            slot = (np.int64(ids[at]) * _SCATTER >> 16) & mask
            while table[slot]:
                if ids[before + table[slot]] == ids[at]:
                    total += np.float64(weights[before + table[slot]]) * weights[at]
                    break
                slot = (slot + 1) & mask
        found[pair] = min(total, 1.0)
