"""Find near passages by the signs of their vectors, a bit for each dimension (Charikar, 2002).

The share of the bits that differ estimates the angle between two vectors. A scan of them all is quick.
"""

import numpy as np

from kbindex.util.arrays import Array, Ragged
from kbindex.util.jit import leaf

_PAIRS, _FOURS, _BYTES, _ONES = (np.uint64(0x0101010101010101 * byte) for byte in (0x55, 0x33, 0x0F, 0x01))


def signs_of(vectors: Array) -> Array:
    """A row of 64-bit words for each vector."""
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), np.bool_)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits.ravel()).view(np.uint64).reshape(len(bits), bits.shape[1] // 64)


def add_nearness(signs: Ragged, rows: Array, vector: Array, gains: Array, scores: Array) -> None:
    """Add `gains[n]` to each row's score, where its nearest passage differs from `vector` in n signs."""
    _scan(signs.offsets, signs.values, rows, tuple(signs_of(vector[None])[0]), gains, scores)


def estimated_cosines(dimensions: int) -> Array:
    """For each number of differing signs."""
    return np.cos(np.linspace(0, np.pi, dimensions + 1))


@leaf
def _count_bits(word: np.uint64) -> np.int64:
    """The compiler makes one instruction of this."""
    word -= (word >> np.uint64(1)) & _PAIRS
    word = (word & _FOURS) + ((word >> np.uint64(2)) & _FOURS)
    return np.int64(((word + (word >> np.uint64(4))) & _BYTES) * _ONES >> np.uint64(56))


@leaf
def _scan(
    offsets: Array, signs: Array, rows: Array, query: tuple[np.uint64, ...], gains: Array, scores: Array
) -> None:
    """A tuple's length is known when this is compiled, so the inner loop is unrolled."""
    for document in range(len(rows)):
        fewest = len(gains) - 1
        for start in range(offsets[document], offsets[document + 1], len(query)):
            differing = 0
            for word in range(len(query)):
                differing += int(_count_bits(signs[np.uint64(start + word)] ^ query[word]))
            fewest = min(fewest, differing)
        scores[rows[document]] += gains[fewest]
