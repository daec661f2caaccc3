"""The words of a graph's keyphrases, by which nodes compare even when they name no entity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex.util.arrays import Array

from ...keyphrases.phrases import Phrase
from ...text.document import Document


@dataclass(frozen=True, slots=True, eq=False)
class Wording:
    """All vectors have unit length, or are zeros."""

    keys: Array  # of the terms in any phrase, sorted
    words: Array  # a row for each phrase, and a column for each key
    themes: Array  # each phrase's vector under latent semantic analysis
    subject: Array  # that of all the phrases together

    @classmethod
    def of(cls, document: Document, phrases: Sequence[Phrase]) -> Self:
        terms, starts = document.terms, document.tokens.starts
        held = [terms.of_token[slice(*starts.searchsorted(phrase.offsets[0]))] for phrase in phrases]
        used = np.array(sorted({term for own in held for term in own.tolist() if term >= 0}), np.int64)
        words = np.zeros((len(phrases), len(used)))
        for row, own in enumerate(held):
            words[row, used.searchsorted(own[own >= 0])] = 1
        words *= terms.rarity[used] + 0.01  # a word that every text holds still weighs something
        themes = words @ document.index.terms.vectors(terms.ids[used])
        return cls(terms.keys[used], _unit(words), _unit(themes), _unit(themes.sum(axis=0)))

    def evidence(self, other: "Wording", related: Array) -> Array:
        """What `Model.strengths` reads, given how the entities of each two nodes are related."""
        _, here, there = np.intersect1d(self.keys, other.keys, assume_unique=True, return_indices=True)
        words = self.words[:, here] @ other.words[:, there].T
        # Without vectors, nothing says that the subjects differ.
        texts = self.subject @ other.subject if self.subject.any() and other.subject.any() else 1.0
        rows: Array = np.array([words, related, self.themes @ other.themes.T, np.full(words.shape, texts)])
        return np.asarray(rows.clip(0, 1))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
