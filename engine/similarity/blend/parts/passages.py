"""How alike two texts are to the sentence encoder, as wholes and passage by passage."""

from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, offsets_of, unit_rows
from kbindex.util.jit import leaf

from ....text.document import Document
from ..part import BlendPart
from ..profile import Profile, ProfiledText
from ..reasons import Reason

MOST_SECTIONS = 12  # a longer text has neighbouring passages pooled, which bounds the cost of a pair
ALIGNED_SHARE = 0.3  # of the evidence; the rest is the cosine of the wholes


class PassageAlignment(BlendPart[Array]):
    """Keeps the vector of every passage. Without an encoder those have no dimensions."""

    name = "passages"

    def profile(self, document: Document, earlier: Profile) -> Array:
        return document.passage_vectors

    def compare(self, index: Index, texts: list[Array], pairs: Array) -> Array:
        if index.encoder is None or not (found := [_pooled(text) for text in texts if text.size]):
            return np.zeros(len(pairs))
        sizes = np.array([min(len(text), MOST_SECTIONS) + 1 if text.size else 0 for text in texts])
        vectors, cosines = np.concatenate(found), np.zeros(len(pairs))
        lengths = np.sqrt(np.square(vectors, dtype=np.int32).sum(axis=1)).clip(1)
        _align(offsets_of(sizes), vectors, lengths, pairs, ALIGNED_SHARE, np.empty(MOST_SECTIONS), cosines)
        return np.where(sizes[pairs].all(axis=1), index.encoder.likeness(cosines), 0)

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        yield Reason(1.0, "the passages as wholes")

    def is_empty(self, features: Array) -> bool:
        return not features.size

    def of(self, profile: Profile) -> Array:
        vectors: Array = profile.features.get(self.name, np.zeros((0, 0), np.int8))
        return vectors


PART = PassageAlignment()


def _pooled(passages: Array) -> Array:
    """A row for the whole text and one for each section, in whole numbers so that products are exact."""
    count = min(len(passages), MOST_SECTIONS)
    sections = np.add.reduceat(
        unit_rows(passages.astype(np.float32)), np.arange(count) * len(passages) // count
    )
    rows = np.vstack([sections.sum(axis=0), sections])
    pooled: Array = np.rint(127 * rows / np.abs(rows).max(axis=1, keepdims=True, initial=1e-9))
    return pooled.astype(np.int8)


@leaf
def _cosine(vectors: Array, lengths: Array, a: int, b: int) -> float:
    first, second, total = vectors[a], vectors[b], np.int32(0)
    for dimension in range(len(first)):
        total = np.int32(total + np.int32(first[dimension]) * np.int32(second[dimension]))
    return float(total / (lengths[a] * lengths[b]))


@leaf
def _align(
    offsets: Array, vectors: Array, lengths: Array, pairs: Array, share: float, best: Array, out: Array
) -> None:
    """Match each section with its nearest in the other text, and average the two directions."""
    for pair in range(len(pairs)):
        a, b = offsets[pairs[pair, 0]], offsets[pairs[pair, 1]]
        rows, columns = offsets[pairs[pair, 0] + 1] - a - 1, offsets[pairs[pair, 1] + 1] - b - 1
        if rows < 1 or columns < 1:
            continue
        best[:columns] = -1
        forth = back = 0.0
        for row in range(rows):
            nearest = -1.0
            for column in range(columns):
                cosine = _cosine(vectors, lengths, a + 1 + row, b + 1 + column)
                nearest, best[column] = max(nearest, cosine), max(best[column], cosine)
            forth += nearest
        for column in range(columns):
            back += best[column]
        out[pair] = share * (forth / rows + back / columns) / 2 + (1 - share) * _cosine(
            vectors, lengths, a, b
        )
