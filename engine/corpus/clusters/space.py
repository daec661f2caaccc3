"""A vector for each document, joining the corpus's own latent semantics, the index's, and the encoder's."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from kbindex.util.arrays import Array, offsets_of, unit_rows

from ..storage.entries import Analysis

DIMENSIONS = 100  # of the corpus's own latent semantic analysis
MOST_TERMS = 50_000
_FEW = 100  # among so few documents, a word that only one has still tells it from the others
_SHORT, _LONG = 10, 40  # distinct terms in a document


class DocumentSpace:
    """Fitted to a sample, and then good for any document of the corpus."""

    def __init__(self, sample: Sequence[Analysis]) -> None:
        terms = [each.search_fields.terms for each in sample]
        keys, frequency = np.unique(np.concatenate(terms), return_counts=True)
        kept = np.sort(np.argsort(-frequency, kind="stable")[:MOST_TERMS])
        if len(sample) > _FEW and frequency.max() > 1:
            kept = kept[frequency[kept] > 1]
        self._keys = keys[kept]
        self._idf = (1 + np.log((1 + len(sample)) / (1 + frequency[kept]))).astype(np.float32)
        words = self._words(sample)
        axes = randomized_svd(words, min(DIMENSIONS, *words.shape), n_iter=5, random_state=0)[2]
        self._axes = np.ascontiguousarray(axes.T)
        self._width = max(each.profile.features["passages"].shape[1] for each in sample)
        # Short texts share too few words for their own statistics to say much.
        length = float(np.interp(np.median(list(map(len, terms))), (_SHORT, _LONG), (0, 1)))
        self._shares = (0.5 + length, 0.7, 3) if self._width else (1, 1.5 - length, 0)
        self._means = [part.mean(axis=0) for part in self._parts(sample)]

    def vectors(self, documents: Sequence[Analysis]) -> Array:
        """Unit rows. What all documents have in common is taken out of each part."""
        parts = zip(self._parts(documents), self._means, self._shares, strict=True)
        centred = [
            share**0.5 * unit_rows(part - mean) * part.any(axis=1, keepdims=True)
            for part, mean, share in parts
        ]
        return unit_rows(np.hstack(centred))

    def _parts(self, documents: Sequence[Analysis]) -> list[Array]:
        words = unit_rows(self._words(documents) @ self._axes)
        return [words, themes_of(documents), meanings_of(documents, self._width)]

    def _words(self, documents: Sequence[Analysis]) -> csr_matrix:
        """tf-idf."""
        fields = [each.search_fields for each in documents]
        keys = np.concatenate([each.terms for each in fields])
        counts = np.concatenate([each.counts for each in fields]).astype(np.float32)
        columns = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        weights = (1 + np.log(counts)) * self._idf[columns] * (self._keys[columns] == keys)
        offsets = offsets_of([len(each.terms) for each in fields])
        return normalize(csr_matrix((weights, columns, offsets), (len(fields), len(self._keys))))


def themes_of(documents: Sequence[Analysis]) -> Array:
    return np.array([each.profile.features["theme"] for each in documents], np.float32)


def meanings_of(documents: Sequence[Analysis], width: int) -> Array:
    """The unit mean of each document's passage vectors, or zeros if it has none."""
    meanings = np.zeros((len(documents), width), np.float32)
    for meaning, document in zip(meanings, documents, strict=True):
        if (passages := document.profile.features["passages"]).size:
            meaning += unit_rows(passages.astype(np.float32)).sum(0) if len(passages) > 1 else passages[0]
    return unit_rows(meanings)
