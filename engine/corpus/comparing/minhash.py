"""Pairs of documents that share much of their words' weight, found by MinHash (Broder, 1997) and banding."""

from collections.abc import Iterator

import numpy as np

from kbindex.util.arrays import Array, offsets_of
from kbindex.util.jit import leaf

from ..storage.entries import words_from
from ..storage.snapshot import Snapshot

HASHES = 192  # a byte each
BAND = 3
NEIGHBOURS = 8  # that a document meets in its bucket, so that a crowded bucket costs no more than its size
_AT_ONCE = 2000


def signatures_of(snapshot: Snapshot, rows: Array) -> Array:
    """A row of `HASHES` bytes for each document; zeros for one without words."""
    multipliers = np.random.PCG64(0).random_raw(HASHES) | np.uint64(1)
    signatures = np.zeros((len(rows), HASHES), np.uint8)
    for start in range(0, len(rows), _AT_ONCE):
        packed = snapshot.packed_profiles(rows[start : start + _AT_ONCE])
        words, weights = zip(*map(words_from, packed), strict=True)
        _sign(
            offsets_of(list(map(len, words))),
            np.concatenate(words),
            np.concatenate(weights),
            multipliers,
            np.empty(HASHES, np.float32),
            signatures[start : start + _AT_ONCE],
        )
    return signatures


@leaf
def _sign(offsets: Array, keys: Array, weights: Array, multipliers: Array, least: Array, out: Array) -> None:
    """Each hash draws one word of a text, a heavy one more often, and keeps a byte of it."""
    for text in range(len(offsets) - 1):
        least[:] = np.inf
        for word in range(offsets[text], offsets[text + 1]):
            lightness = np.float32(1) / weights[word]
            for at in range(len(multipliers)):
                mixed = keys[word] * multipliers[at]
                draw = np.float32(np.int32(mixed >> np.uint64(33))) * lightness
                if draw < least[at]:
                    least[at], out[text, at] = draw, mixed >> np.uint64(24)


def candidates(signatures: Array, agreement: float) -> Iterator[Array]:
    """Rows of two positions whose signatures share a band, and at least that share of all their bytes.

    A pair may come many times.
    """
    worded = np.flatnonzero(signatures.any(axis=1))
    for start in range(0, HASHES, BAND):
        # The bytes after a band order its buckets, which brings the most alike together.
        columns = np.arange(start, start + 8) % HASHES
        keys = np.ascontiguousarray(signatures[:, columns][worded]).view(">u8").ravel().astype(np.uint64)
        order = np.argsort(keys, kind="stable")
        buckets, members = keys[order] >> np.uint64(64 - 8 * BAND), worded[order]
        for distance in range(1, NEIGHBOURS + 1):
            near = np.flatnonzero(buckets[distance:] == buckets[:-distance])
            pairs = np.sort(np.column_stack((members[near], members[near + distance])))
            agreeing = np.empty(len(pairs), np.int64)
            _count_agreeing(signatures, pairs, agreeing)
            yield pairs[agreeing >= agreement * HASHES]


@leaf
def _count_agreeing(signatures: Array, pairs: Array, out: Array) -> None:
    for pair in range(len(pairs)):
        a, b, count = signatures[pairs[pair, 0]], signatures[pairs[pair, 1]], 0
        for at in range(len(a)):
            count += a[at] == b[at]
        out[pair] = count
