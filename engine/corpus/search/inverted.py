"""The segments of a corpus as one index. Its statistics count the live documents and no others."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from ..storage.snapshot import Snapshot
from .postings import FULL, KIND_SIZE, LINKED, keys_of
from .segments import Segment, covered, open_segments, write_segments

K1, B = 1.2, 0.75  # BM25's usual settings
_GUESSES = 4
_SLOTS, _LOW = 1 << 18, np.uint64(0xFFFFFFFF)


class InvertedIndex:
    """A corpus as it stands when this is made. Arrays by row span all rows, freed ones too."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.segments = open_segments(snapshot)
        # What a killed or running `add` has not indexed yet. A search never writes to the corpus.
        if covered(self.segments) < snapshot.last_row:
            with TemporaryDirectory(prefix="kbindex-", ignore_cleanup_errors=True) as scratch:
                self.segments += write_segments(snapshot, covered(self.segments), Path(scratch))
        stored = snapshot.live_mask()
        self.live, lengths = np.zeros_like(stored), np.zeros(len(stored))
        for segment in self.segments:
            self.live[segment.rows], lengths[segment.rows] = stored[segment.rows], segment.lengths
        self.lengths: Array = lengths.astype(np.uint32)  # in words
        self.has_vectors = any(len(segment.signs.values) for segment in self.segments)
        self.size = int(self.live.sum())
        mean_length = max(lengths[self.live].sum(), 1) / max(self.size, 1)
        # The count that scores a half. Single precision makes the passes over all rows quicker.
        self.saturation: Array = (K1 * (1 - B + B * lengths / mean_length)).astype(np.float32)
        self._has_freed = [not self.live[segment.rows].all() for segment in self.segments]
        # The low bits of a word's key choose its slot, which holds the key's high half and the frequency.
        # That is one number, so threads may share it.
        self._remembered = np.full(_SLOTS, _LOW)

    def idf(self, keys: Array) -> Array:
        """BM25's inverse document frequency of each key."""
        frequency = self.frequencies(keys)
        return np.asarray(np.log1p((self.size - frequency + 0.5) / (frequency + 0.5)))

    def frequencies(self, keys: Array) -> Array:
        """How many live documents have each word."""
        slots = (keys & np.uint64(_SLOTS - 1)).astype(np.int64)
        frequency = self._remembered[slots] ^ (keys & ~_LOW)
        if len(new := np.flatnonzero(frequency >= _LOW)):
            frequency[new] = self._counted(keys[new])
            self._remembered[slots[new]] = keys[new] & ~_LOW | frequency[new]
        return frequency.astype(np.int64)

    def _counted(self, keys: Array) -> Array:
        frequency = np.zeros(len(keys), np.int64)
        for segment, has_freed in zip(self.segments, self._has_freed, strict=True):
            found, places = _find(segment, keys)
            offsets = segment.postings.offsets
            counts = offsets[places + 1] - offsets[places]
            if has_freed:
                _count_live(offsets, segment.postings.values, self.live, places, counts)
            frequency[found] += counts
        return frequency

    def add_bm25(self, keys: Array, weights: Array, scores: Array) -> None:
        """Add each word's weight times its saturated count, which is under 1."""
        for segment in self.segments:
            found, places = _find(segment, keys)
            lists = segment.postings.offsets, segment.postings.values, segment.weights
            _add_saturated(*lists, places, weights[found], self.saturation, scores)

    def add_products(self, keys: Array, weights: Array, scores: Array) -> None:
        """Add each key's weight times the document's own, as for a cosine."""
        for segment in self.segments:
            found, places = _find(segment, keys)
            lists = segment.postings.offsets, segment.postings.values, segment.weights
            _add_products(*lists, places, weights[found].astype(np.float64) / FULL, scores)

    def holding(self, keys: Array) -> Array:
        """A mask of the live rows that have any of the keys."""
        held = np.zeros_like(self.live)
        for segment in self.segments:
            _mark(segment.postings.offsets, segment.postings.values, _find(segment, keys)[1], held)
        held &= self.live
        return held

    def count_held(self, keys: Array) -> Array:
        """How many of the keys each row has."""
        held = np.zeros(len(self.live), np.uint16)
        for segment in self.segments:
            _count(segment.postings.offsets, segment.postings.values, _find(segment, keys)[1], held)
        return held

    def linking_to(self, entities: Array) -> Array:
        return self.holding(keys_of(LINKED, entities))

    def linked_entities(self) -> Array:
        """Every entity that some document links to."""
        bounds = keys_of(LINKED, np.array([0, KIND_SIZE], np.uint64))
        keys = [segment.keys[slice(*segment.keys.searchsorted(bounds))] for segment in self.segments]
        return np.asarray(np.unique(np.concatenate([bounds[:0], *keys])) - LINKED, np.int64)


def _find(segment: Segment, keys: Array) -> tuple[Array, Array]:
    """The positions of the keys that a segment has, and their places in it."""
    places, hashed = (
        np.empty(len(keys), np.int64),
        len(segment.keys) - segment.keys.searchsorted(LINKED + KIND_SIZE),
    )
    _interpolate(segment.keys, hashed / 2**64, keys.astype(np.uint64), places)
    (found,) = (places >= 0).nonzero()
    return found, places[found]


@leaf
def _interpolate(ordered: Array, density: float, keys: Array, places: Array) -> None:
    """The place of each key, or -1. Hashes are spread evenly, so a few guesses land beside them.

    Binary search would miss the processor's cache at nearly every step, and wait for each miss in turn.
    """
    last = len(ordered) - 1
    for guess in range(_GUESSES):
        for at in range(len(keys)):
            place = places[at] if guess else last
            if last >= 0:
                place = min(max(place + int((float(keys[at]) - float(ordered[place])) * density), 0), last)
            places[at] = place
    for at in range(len(keys) if last >= 0 else 0):
        key, low, high, step = keys[at], places[at], places[at], 1
        while low > 0 and ordered[low] > key:
            low, high, step = max(low - step, 0), low, 2 * step
        while high < last and ordered[high] < key:
            low, high, step = high, min(high + step, last), 2 * step
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if ordered[middle] < key else (low, middle)
        places[at] = low if ordered[low] == key else -1


@leaf
def _mark(offsets: Array, rows: Array, places: Array, held: Array) -> None:
    for place in places:
        for row in rows[offsets[place] : offsets[place + 1]]:
            held[row] = True


@leaf
def _count(offsets: Array, rows: Array, places: Array, held: Array) -> None:
    for place in places:
        for row in rows[offsets[place] : offsets[place + 1]]:
            held[row] += 1


@leaf
def _count_live(offsets: Array, rows: Array, live: Array, places: Array, counts: Array) -> None:
    for at in range(len(places)):
        count = 0
        for row in rows[offsets[places[at]] : offsets[places[at] + 1]]:
            count += live[row]
        counts[at] = count


@leaf
def _add_saturated(
    offsets: Array,
    rows: Array,
    counts: Array,
    places: Array,
    weights: Array,
    saturation: Array,
    scores: Array,
) -> None:
    for at in range(len(places)):
        weight = np.float32(weights[at])
        for entry in range(np.uint64(offsets[places[at]]), np.uint64(offsets[places[at] + 1])):
            row, count = rows[entry], np.float32(counts[entry])
            scores[row] += weight * count / (count + saturation[row])


@leaf
def _add_products(
    offsets: Array, rows: Array, factors: Array, places: Array, weights: Array, scores: Array
) -> None:
    for at in range(len(places)):
        weight = np.float32(weights[at])
        for entry in range(np.uint64(offsets[places[at]]), np.uint64(offsets[places[at] + 1])):
            scores[rows[entry]] += weight * np.float32(factors[entry])
