"""The score of a stored document for a query: a weighted mean of seven parts, each from 0 to 1.

The settings were chosen on tasks made from Inspec's training split; tools/fit/search.py scores them there.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged, offsets_of, positions
from kbindex.util.jit import leaf

from ...relatedness.top_k import top_k
from ..storage.entries import Analysis
from ..storage.snapshot import Snapshot
from .inverted import InvertedIndex
from .parts import SEARCH_PARTS, unit_vector
from .postings import CONCEPT, ENTITY, keys_of

PARTS = ("words", "feedback", "neighbours", *(part.name for part in SEARCH_PARTS), "identical")
WEIGHTS = np.array([5, 5, 10, 1, 1, 1, 1]) / 24
WORDS, FEEDBACK, NEIGHBOURS, ENTITIES, CONTEXT, CONCEPTS, THEME, IDENTICAL = range(len(PARTS))

FEEDBACK_DOCUMENTS, FEEDBACK_WORDS = 10, 50
SEEDS, NEAREST = 50, 5  # the best hits by words and feedback, and how many of them can raise a document
SMOOTHING = 0.5  # added to the neighbours' cosines in their mean, so that faint ones count for little
CANDIDATES = 200
_ROWS_AT_ONCE = 1000
_SAMPLE_STEP = 32


@dataclass(frozen=True, slots=True)
class Bag:
    """Weighted words."""

    keys: Array  # sorted
    weights: Array


@dataclass(frozen=True, slots=True)
class TfIdf:
    """The tf-idf of some texts' heaviest words, each text's of unit length."""

    keys: Array  # of all the texts, sorted
    words: Ragged  # places in `keys`
    weights: Array  # beside `words.values`

    @classmethod
    def of(cls, inverted: InvertedIndex, texts: list[Analysis]) -> Self:
        kept = [text.profile.features["words"].ids for text in texts]
        counts = [
            fields.counts[fields.terms.searchsorted(own)]
            for (_, fields), own in zip(texts, kept, strict=True)
        ]
        every_word = np.concatenate([np.empty(0, np.uint64), *kept])
        keys, places = np.unique(every_word, return_inverse=True)
        words = Ragged(offsets_of(list(map(len, counts))), places)
        weights = (1 + np.log(np.concatenate([np.empty(0), *counts]))) * inverted.idf(keys)[places]
        owners = words.rows()
        return cls(keys, words, weights / np.sqrt(np.bincount(owners, weights**2))[owners])

    def sum(self, shares: Array, top: int) -> Bag:
        """The `top` words of a weighted sum of the texts, with weights that add up to 1."""
        totals = np.bincount(self.words.values, self.weights * shares[self.words.rows()], len(self.keys))
        kept = np.sort(best(totals, totals > 0, top))
        return Bag(self.keys[kept], totals[kept] / totals[kept].sum())

    def cosines(self, others: "TfIdf") -> Array:
        """A row for each of these texts, and a column for each of the others."""
        columns = np.zeros((len(others.keys) + 1, len(others.words)))  # the last row is for words they lack
        columns[others.words.values, others.words.rows()] = others.weights
        found = np.zeros((len(self.words), len(others.words)))
        places = positions(others.keys, self.keys)[self.words.values]
        _add_rows(self.words.offsets, places, self.weights, columns, found)
        return found


@leaf
def _add_rows(offsets: Array, places: Array, weights: Array, matrix: Array, out: Array) -> None:
    for text in range(len(out)):
        for entry in range(offsets[text], offsets[text + 1]):
            for column in range(matrix.shape[1]):
                out[text, column] += weights[entry] * matrix[places[entry], column]


class Ranking:
    """One query against one corpus. A document's score does not depend on which others are scored."""

    def __init__(self, index: Index, snapshot: Snapshot, inverted: InvertedIndex, query: Analysis) -> None:
        self._index, self._snapshot, self.inverted, self.query = index, snapshot, inverted, query.profile
        self._identical = inverted.holding(query.search_fields.text_key)
        others = inverted.live & ~self._identical  # the query itself has nothing to add

        self.words = TfIdf.of(inverted, [query]).sum(np.ones(1), len(self.query.features["words"]))
        self._by_words = self._bm25(self.words)
        first = best(self._by_words, others & (self._by_words > 0), FEEDBACK_DOCUMENTS)
        self.feedback = self._tf_idf(first).sum(self._by_words[first] ** 2, FEEDBACK_WORDS)
        self._by_feedback = self._bm25(self.feedback)

        self._by_both = (self._by_words + self._by_feedback) / 2
        self.seeds = best(self._by_both, others & (self._by_both > 0), SEEDS)
        self._seed_vectors = self._tf_idf(self.seeds)

    def candidates(self, allowed: Array, top: int) -> Array:
        """The rows that are best by what the inverted index knows of their scores."""
        query = self.query.features
        estimates = (WEIGHTS[WORDS] + WEIGHTS[FEEDBACK]) * self._by_both + self._identical
        for kind, vector, weight in (
            (ENTITY, unit_vector(query["entities"]), WEIGHTS[ENTITIES] + WEIGHTS[CONTEXT]),
            (CONCEPT, query["concepts"], WEIGHTS[CONCEPTS] + WEIGHTS[THEME]),
        ):
            self.inverted.add_products(keys_of(kind, vector.ids), weight * vector.weights, estimates)
        return best(estimates, allowed, max(CANDIDATES, 2 * top))

    def scores(self, rows: Array) -> Array:
        """The full score of each row."""
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        sums = [self.parts(rows[start : start + _ROWS_AT_ONCE]).sum(axis=1) for start in starts]
        return np.where(self._identical[rows], 1, np.concatenate([np.empty(0), *sums]))

    def parts(self, rows: Array) -> Array:
        """What each part adds to each row's score. `identical` makes that of the query's own text up to 1."""
        texts = self._snapshot.analyses(rows)
        profiles, vectors = [self.query, *(text.profile for text in texts)], TfIdf.of(self.inverted, texts)
        pairs = np.column_stack((np.zeros(len(rows), np.int64), np.arange(1, len(profiles))))
        found = np.zeros((len(rows), len(PARTS)))
        found[:, WORDS], found[:, FEEDBACK] = self._by_words[rows], self._by_feedback[rows]
        found[:, NEIGHBOURS] = self._support(rows, vectors).sum(axis=1)
        for column, part in enumerate(SEARCH_PARTS, NEIGHBOURS + 1):
            found[:, column] = part.compare(self._index, list(map(part.of, profiles)), pairs)
        found[:, :IDENTICAL] = found[:, :IDENTICAL].clip(0, 1) * WEIGHTS
        found[:, IDENTICAL] = self._identical[rows] * (1 - found.sum(axis=1))
        return found

    def support(self, row: int) -> Array:
        """What each seed gives to a row's `neighbours`."""
        rows = np.array([row])
        return np.asarray(self._support(rows, self._tf_idf(rows))[0])

    def _support(self, rows: Array, vectors: TfIdf) -> Array:
        """Similar documents tend to answer the same queries, so each gains from its nearest seeds' scores."""
        alike = vectors.cosines(self._seed_vectors)
        alike[rows[:, None] == self.seeds] = 0
        np.put_along_axis(alike, np.argsort(-alike, axis=1, kind="stable")[:, NEAREST:], 0, axis=1)
        return np.asarray(alike * self._by_both[self.seeds] / (alike.sum(axis=1, keepdims=True) + SMOOTHING))

    def _bm25(self, bag: Bag) -> Array:
        scores = np.zeros(len(self.inverted.live))
        self.inverted.add_bm25(bag.keys, bag.weights, scores)
        return scores

    def _tf_idf(self, rows: Array) -> TfIdf:
        return TfIdf.of(self.inverted, self._snapshot.analyses(rows))


def best(scores: Array, allowed: Array, top: int) -> Array:
    """The positions of the highest allowed scores, the best first. Of equals, the earliest wins."""
    sample = scores[::_SAMPLE_STEP][allowed[::_SAMPLE_STEP]]
    if len(sample) > top:  # the best of a sample rule out most of the rest
        allowed = allowed & (scores >= np.partition(sample, -top)[-top])
    chosen = np.flatnonzero(allowed)
    chosen = chosen[top_k(scores[chosen], top)]
    return chosen[(-scores[chosen]).argsort(kind="stable")]
