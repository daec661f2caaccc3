"""What the sentence encoder adds to a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.store.sentence_encoder import Encoder
from kbindex.util.arrays import Array, offsets_of, unit_rows

from ...similarity.blend.profile import Profile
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

    def of_texts(self, texts: Sequence[Profile]) -> Array:
        """For each text, the likeness of its nearest passage, and that of the mean of its passages."""
        found, stored = np.zeros((len(texts), 2)), [text.features["passages"] for text in texts]
        if filled := [at for at, vectors in enumerate(stored) if vectors.size]:
            units = _units(np.concatenate([stored[at] for at in filled]))
            starts = offsets_of([len(stored[at]) for at in filled])[:-1]
            # Unlike a matrix product, these sums round alike whichever texts come together.
            found[filled, 0] = np.maximum.reduceat((units * self.vector).sum(axis=1), starts)
            found[filled, 1] = (unit_rows(np.add.reduceat(units, starts)) * self.vector).sum(axis=1)
        return self.likeness(found)

    def text_vectors(self, texts: Sequence[Profile]) -> Array:
        """The unit mean of each text's passages, or zeros if it has none."""
        vectors = np.zeros((len(texts), len(self.vector)), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            if (passages := text.features["passages"]).size:
                vector += _units(passages).sum(axis=0) if len(passages) > 1 else passages[0]
        return unit_rows(vectors)

    def likeness(self, cosines: Array) -> Array:
        return self.encoder.likeness(cosines).clip(0, 1)


def _units(vectors: Array) -> Array:
    return unit_rows(vectors.astype(np.float32))
