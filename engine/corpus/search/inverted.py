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
        # Where rows were freed, a key's live postings are counted when it is first asked for.
        self._counted = [
            None if self.live[segment.rows].all() else np.zeros(len(segment.keys), np.int32)
            for segment in self.segments
        ]

    def idf(self, keys: Array) -> Array:
        """BM25's inverse document frequency of each key."""
        frequency = self.frequencies(keys)
        return np.asarray(np.log1p((self.size - frequency + 0.5) / (frequency + 0.5)))

    def frequencies(self, keys: Array) -> Array:
        """How many live documents have each key."""
        frequency = np.zeros(len(keys), np.int64)
        for segment, counted in zip(self.segments, self._counted, strict=True):
            found, places = _find(segment, keys)
            offsets = segment.postings.offsets
            if counted is None:
                frequency[found] += offsets[places + 1] - offsets[places]
            else:
                _count_live(offsets, segment.postings.values, self.live, places, counted)
                frequency[found] += counted[places] - 1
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
    places = segment.keys.searchsorted(keys)
    found = np.flatnonzero(places < len(segment.keys))
    found = found[segment.keys[places[found]] == keys[found]]
    return found, places[found]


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
def _count_live(offsets: Array, rows: Array, live: Array, places: Array, counted: Array) -> None:
    """Counts are kept plus 1, so that 0 can mean not counted yet."""
    for place in places:
        if not counted[place]:
            count = 1
            for entry in range(offsets[place], offsets[place + 1]):
                count += live[rows[entry]]
            counted[place] = count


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
