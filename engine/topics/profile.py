"""What the knowledge base's own texts say of a document: which pages resemble it, and which entities fit."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kbindex.util.arrays import Array, Ragged, run_starts, stable_order, unit_rows

from ..relatedness.top_k import top_k
from ..text.document import Document

MOST_WORDS = 60  # of the document, by tf-idf
SHORTLIST, MOST_PAGES = 300, 100
UNKNOWN_FIT = 0.4  # the cosine assumed for an entity that has no text
LEAST_FIT = 0.1


@dataclass(frozen=True, slots=True)
class SimilarPage:
    """An article whose text resembles the document."""

    entity: int
    likeness: float
    words: set[int]  # those of the document that weigh in its text


class TermProfile:
    """A document's weightiest words. It `has_vector` if the index has a vector for any of them."""

    def __init__(self, document: Document) -> None:
        self._document, self._index, terms = document, document.index, document.terms
        known = np.flatnonzero(terms.ids >= 0)
        known = known[np.argsort(-terms.weights[known], kind="stable")[:MOST_WORDS]]
        self._words, self._weights = terms.ids[known], terms.weights[known]
        self.vector = unit_rows((self._weights @ self._index.terms.vectors(self._words))[None])[0]
        self.has_vector = bool(self.vector.any())

    def words_in(self, start: int, end: int) -> frozenset[int]:
        """The words of a span, numbered as in `SimilarPage.words`."""
        terms = self._document.content_terms
        rows = terms.of_token[slice(*self._document.tokens.starts.searchsorted([start, end]))]
        return frozenset(terms.ids[rows[rows >= 0]].tolist())

    def fit_of_entities(self, entities: Array) -> Array:
        """How near each entity's own text is to the document. A figurative or misread word is far from it."""
        vectors = self._index.terms.of_entity(entities)
        cosines = np.where(vectors.any(axis=1) & self.has_vector, vectors @ self.vector, UNKNOWN_FIT)
        fits: Array = np.maximum(cosines, LEAST_FIT)
        return fits

    def similar_pages(self) -> list[SimilarPage]:
        """Pages with categories that share its weighty words and are near as vectors, the nearest first."""
        if not self.has_vector:
            return []
        terms, offsets = self._index.terms, self._index.terms.postings.offsets
        rows = [slice(offsets[word], offsets[word + 1]) for word in self._words.tolist()]
        owners = np.repeat(np.arange(len(rows)), [row.stop - row.start for row in rows])
        weights = np.concatenate([terms.weights[row] for row in rows]).astype(np.float32)
        postings = np.concatenate([terms.postings.values[row] for row in rows])
        order = stable_order(postings)
        postings, owners, weights = postings[order], owners[order], weights[order]
        opens = run_starts(postings)
        pages, bounds = postings[opens], np.append(opens.nonzero()[0], len(postings))
        # The root keeps one shared rare word from outweighing several others.
        overlaps = np.bincount(opens.cumsum() - 1, np.sqrt(weights) * self._weights[owners], len(pages))
        best = top_k(overlaps, SHORTLIST)
        best = best[np.argsort(-overlaps[best], kind="stable")]
        best = best[np.diff(self._index.categories.of_entity.take(pages[best]).offsets) > 0]
        if not len(best):
            return []
        likeness = overlaps[best] / overlaps[best[0]] * self.fit_of_entities(pages[best])
        nearest = np.argsort(-likeness, kind="stable")[:MOST_PAGES]
        found = Ragged(bounds, owners).take(best[nearest])
        words = self._words[found.values].tolist()
        shared = (set(words[start:end]) for start, end in pairwise(found.offsets.tolist()))
        return list(map(SimilarPage, pages[best[nearest]].tolist(), likeness[nearest].tolist(), shared))
