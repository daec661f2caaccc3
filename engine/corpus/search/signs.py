"""Find near passages by the signs of their vectors, a bit for each dimension (Charikar, 2002).

The signs that differ estimate the angle between two vectors. A scan of them all is quick. A sign counts for
more where the query is far from 0, since noise seldom flips those.
"""

from functools import cache
from statistics import NormalDist

import numpy as np

from kbindex.util.arrays import Array, Ragged
from kbindex.util.jit import leaf

_PAIRS, _FOURS, _BYTES, _ONES = (np.uint64(0x0101010101010101 * byte) for byte in (0x55, 0x33, 0x0F, 0x01))
# What a sign adds in the query's largest half, and further in its largest sixth. The weights 1, 3 and 6
# are about the mean sizes there of normal values.
_LARGE, _LARGEST = 2, 3

Words = tuple[np.uint64, ...]


def signs_of(vectors: Array) -> Array:
    """A row of 64-bit words for each vector."""
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), np.bool_)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits.ravel()).view(np.uint64).reshape(len(bits), bits.shape[1] // 64)


def add_nearness(signs: Ragged, rows: Array, vector: Array, gains: Array, scores: Array) -> None:
    """Add `gains[n]` to each row's score, where the signs in which its nearest passage differs weigh n."""
    ranks = np.abs(vector).argsort(kind="stable").argsort()
    query, large, largest = map(tuple, signs_of(np.array([vector, *_tiers(ranks)])))
    _scan(signs.offsets, signs.values, rows, query, large, largest, gains, scores)


def _tiers(ranks: Array) -> tuple[Array, Array]:
    return 2 * ranks >= len(ranks), 6 * ranks >= 5 * len(ranks)


@cache
def estimated_cosines(dimensions: int) -> Array:
    """For each weight of differing signs, the cosine at which normal vectors have that weight on average."""
    normal, (large, largest) = NormalDist(), _tiers(np.arange(dimensions))
    weights, angles = 1 + _LARGE * large + _LARGEST * largest, np.linspace(0, np.pi, 41)[1:-1]
    sizes = [normal.inv_cdf((dimensions + rank + 0.5) / (2 * dimensions)) for rank in range(dimensions)]
    flipped = np.vectorize(normal.cdf)(-np.outer(1 / np.tan(angles), sizes)) @ weights
    total = weights.sum()
    return np.asarray(np.cos(np.interp(np.arange(total + 1), [0, *flipped, total], [0, *angles, np.pi])))


@leaf
def _count_bits(word: np.uint64) -> np.int64:
    """The compiler makes one instruction of this."""
    word -= (word >> np.uint64(1)) & _PAIRS
    word = (word & _FOURS) + ((word >> np.uint64(2)) & _FOURS)
    return np.int64(((word + (word >> np.uint64(4))) & _BYTES) * _ONES >> np.uint64(56))


@leaf
def _scan(
    offsets: Array,
    signs: Array,
    rows: Array,
    query: Words,
    large: Words,
    largest: Words,
    gains: Array,
    scores: Array,
) -> None:
    """A tuple's length is known when this is compiled, so the inner loop is unrolled."""
    for document in range(len(rows)):
        least = len(gains) - 1
        for start in range(offsets[document], offsets[document + 1], len(query)):
            weight = 0
            for word in range(len(query)):
                differing = signs[np.uint64(start + word)] ^ query[word]
                weight += int(_count_bits(differing))
                weight += _LARGE * int(_count_bits(differing & large[word]))
                weight += _LARGEST * int(_count_bits(differing & largest[word]))
            least = min(least, weight)
        scores[rows[document]] += gains[least]
