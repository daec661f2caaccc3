"""What the sentence encoder adds to a search."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.store.sentence_encoder import Encoder
from kbindex.util.arrays import Array, Ragged, unit_rows
from kbindex.util.jit import leaf

from ...similarity.blend.profile import Profile
from ..storage.table import AnalysisTable
from .inverted import InvertedIndex
from .signs import add_nearness, estimated_cosines


@dataclass(frozen=True, slots=True)
class Meaning:
    """A query as one vector. All that is compared with it is on the encoder's scale of likeness."""

    encoder: Encoder
    vector: Array

    @classmethod
    def of(cls, index: Index, query: Profile) -> Self | None:
        vectors = query.features["passages"]
        if index.encoder is None or not vectors.size:
            return None
        return cls(index.encoder, unit_rows(_units(vectors).sum(axis=0, keepdims=True))[0])

    def estimates(self, inverted: InvertedIndex) -> Array:
        """For every row, about the likeness of its nearest passage."""
        gains, scores = self.likeness(estimated_cosines(len(self.vector))), np.zeros(len(inverted.live))
        for segment in inverted.segments:
            add_nearness(segment.signs, segment.rows, self.vector, gains, scores)
        return scores

    def of_passages(self, vectors: Array) -> Array:
        return self.likeness((_units(vectors) * self.vector).sum(axis=1))

    def of_texts(self, texts: AnalysisTable) -> Array:
        """For each text, the likeness of its nearest passage, and that of the mean of its passages."""
        found, passages = np.zeros((len(texts), 2)), texts.passages
        if passages.values.size:
            filled = np.flatnonzero(passages.lengths())
            # Unlike a matrix product, these sums round alike whichever texts come together.
            cosines = (passages.values * self.vector).sum(axis=1)
            found[filled, 0] = np.maximum.reduceat(cosines, passages.offsets[filled])
            found[:, 1] = (self.text_vectors(texts) * self.vector).sum(axis=1)
        return self.likeness(found)

    def text_vectors(self, texts: AnalysisTable) -> Array:
        """The unit mean of each text's passages, or zeros if it has none."""
        return unit_rows(passage_sums(texts.passages, len(self.vector)))

    def likeness(self, cosines: Array) -> Array:
        return self.encoder.likeness(cosines).clip(0, 1)


def passage_sums(passages: Ragged, dimensions: int) -> Array:
    """The sum of each text's vectors. NumPy's `reduceat` takes ten times as long."""
    sums = np.zeros((len(passages), dimensions), np.float32)
    if passages.values.size:
        _add_passages(passages.offsets, passages.values, sums)
    return sums


@leaf
def _add_passages(offsets: Array, passages: Array, sums: Array) -> None:
    for text in range(len(sums)):
        for passage in range(offsets[text], offsets[text + 1]):
            for dimension in range(sums.shape[1]):
                sums[text, dimension] += passages[passage, dimension]


def _units(vectors: Array) -> Array:
    return unit_rows(vectors.astype(np.float32))
