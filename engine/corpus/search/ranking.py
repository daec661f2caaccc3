"""The score of a stored document for a query: a weighted mean of parts, each from 0 to 1.

The settings were chosen on tasks made from training splits; tools/fit/search.py scores them there.
"""

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, positions

from ...relatedness.vectors import SparseVector
from ..storage.entries import Analysis
from ..storage.snapshot import Snapshot
from .bags import TfIdf, WeightedWords, best, query_words
from .inverted import InvertedIndex
from .meaning import Meaning
from .parts import SEARCH_PARTS, unit_vector
from .postings import CONCEPT, ENTITY, keys_of

PARTS = (
    *("words", "feedback", "neighbours"),
    *(part.name for part in SEARCH_PARTS),
    *("passages", "meaning", "identical"),
)
WORDS, FEEDBACK, NEIGHBOURS, ENTITIES, CONTEXT, CONCEPTS, THEME, PASSAGES, MEANING, IDENTICAL = range(
    len(PARTS)
)
WEIGHTS = np.array([7, 6, 6, 2, 2, 1, 1, 0, 0])
WEIGHTS_WITH_ENCODER = np.array([7, 4, 20, 1, 1, 1, 1, 10, 10])

FEEDBACK_DOCUMENTS, FEEDBACK_WORDS = 10, 50
FEEDBACK_POWER = 4  # of a document's score, so that one which stands out gives nearly all the feedback
SEEDS, NEAREST = 50, 5  # the best hits so far, and how many of them can raise a document
SMOOTHING = 0.5  # added to the neighbours' cosines in their mean, so that faint ones count for little
CANDIDATES, CANDIDATES_A_HIT = 250, 4
# What makes a document an answer, with no word in common. With a word, less will do.
ANSWERING = {PASSAGES: 0.38, CONCEPTS: 0.45, ENTITIES: 0.5}
_ROWS_AT_ONCE = 1000


class Ranking:
    """One query against one corpus. A document's score does not depend on which others are scored."""

    def __init__(
        self,
        index: Index,
        snapshot: Snapshot,
        inverted: InvertedIndex,
        query: Analysis,
        barred: Array | None = None,
    ) -> None:
        """`barred` marks the rows that must lend neither words nor scores to others."""
        self._index, self._snapshot, self.inverted, self.query = index, snapshot, inverted, query.profile
        self._identical = inverted.holding(query.search_fields.text_key)
        self._others = inverted.live & ~self._identical  # the query itself has nothing to add
        self._sources = self._others if barred is None else self._others & ~barred
        self.meaning = Meaning.of(index, self.query) if inverted.has_vectors else None
        weights = WEIGHTS_WITH_ENCODER if self.meaning else WEIGHTS
        self._weights = weights / weights.sum()

        self.words, self._word_keys = query_words(index, inverted, query)
        self._by_words = self._bm25(self.words)
        self._by_signs = self.meaning.estimates(inverted) if self.meaning else None
        self._leading = self._leading_rows()
        leading = snapshot.analyses(self._leading)
        shares = self._by_words[self._leading]
        if self.meaning:
            shares = shares + self.meaning.of_texts([text.profile for text in leading])[:, 1]
        self.feedback = TfIdf.of(inverted, leading).sum(shares**FEEDBACK_POWER, FEEDBACK_WORDS)
        self._by_feedback = self._bm25(self.feedback)

        by_both = (self._by_words + self._by_feedback) / 2
        so_far = by_both if self._by_signs is None else by_both + self._by_signs
        self.seeds = best(so_far, self._sources & (so_far > 0), SEEDS)
        seeds = snapshot.analyses(self.seeds)
        self._seed_words, self._seed_scores = TfIdf.of(inverted, seeds), by_both[self.seeds]
        if self.meaning:
            profiles = [text.profile for text in seeds]
            self._seed_vectors = self.meaning.text_vectors(profiles)
            self._seed_scores = (self._seed_scores + self.meaning.of_texts(profiles).mean(axis=1)) / 2
        self._by_entities = self._products(ENTITY, unit_vector(self.query.features["entities"]))
        self._by_concepts = self._products(CONCEPT, self.query.features["concepts"])
        self.hits = self._hits(leading, seeds)  # a mask of the rows

    def _leading_rows(self) -> Array:
        """The best documents before any feedback."""
        first = self._by_words if self._by_signs is None else self._by_words + self._by_signs
        return best(first, self._sources & (first > 0), FEEDBACK_DOCUMENTS)

    def _hits(self, leading: list[Analysis], seeds: list[Analysis]) -> Array:
        """The seeds are judged by their parts, and all other rows by what the inverted index knows."""
        is_answered = self._identical.any() or self._answers(self._leading, leading).any()
        share = 0.5 if is_answered else 1
        hits = self._identical | (self._by_entities >= share * ANSWERING[ENTITIES])
        hits |= self._by_concepts >= share * ANSWERING[CONCEPTS]
        if is_answered:
            hits |= self._by_words > 0
            if self._by_signs is not None:  # too rough to be trusted at half the value
                hits |= self._by_signs >= ANSWERING[PASSAGES]
            unsure = np.flatnonzero(~hits[self.seeds])
            if len(unsure):
                evidence = self._evidence(self.seeds[unsure], [seeds[at] for at in unsure])
                hits[self.seeds[unsure]] = _reaching(evidence, share)
        else:
            hits |= self.inverted.count_held(self._word_keys) >= max((len(self._word_keys) + 1) // 2, 1)
            hits[self.seeds] |= self._answers(self.seeds, seeds)
        return np.asarray(hits & self.inverted.live)

    def _products(self, kind: np.uint64, vector: SparseVector) -> Array:
        products = np.zeros(len(self.inverted.live), np.float32)
        self.inverted.add_products(keys_of(kind, vector.ids), vector.weights, products)
        return products

    def candidates(self, allowed: Array, top: int) -> Array:
        """The rows that are best by what the inverted index knows of their scores, the likeliest first."""
        weights = self._weights
        # A document's neighbours score much as it does itself.
        lent = weights[NEIGHBOURS] / (4 if self.meaning else 2)
        estimates = (weights[FEEDBACK] + lent) * self._by_feedback + (weights[WORDS] + lent) * self._by_words
        estimates[self._identical] += 1
        if self._by_signs is not None:
            estimates += (weights[PASSAGES] + weights[MEANING] + 2 * lent) * self._by_signs
        estimates += (weights[ENTITIES] + weights[CONTEXT]) * self._by_entities
        estimates += (weights[CONCEPTS] + weights[THEME]) * self._by_concepts
        return best(estimates, allowed, candidates_for(top))

    def scores(self, rows: Array) -> Array:
        """The full score of each row."""
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        sums = [self.parts(rows[start : start + _ROWS_AT_ONCE]).sum(axis=1) for start in starts]
        return np.where(self._identical[rows], 1, np.concatenate([np.empty(0), *sums]))

    def parts(self, rows: Array) -> Array:
        """What each part adds to each row's score. `identical` makes that of the query's own text up to 1."""
        texts = self._snapshot.analyses(rows)
        found = self._evidence(rows, texts)
        found[:, FEEDBACK] = self._by_feedback[rows]
        found[:, NEIGHBOURS] = self._support(rows, texts).sum(axis=1)
        found[:, :IDENTICAL] = found[:, :IDENTICAL].clip(0, 1) * self._weights
        found[:, IDENTICAL] = self._identical[rows] * (1 - found.sum(axis=1))
        return found

    def _evidence(self, rows: Array, texts: list[Analysis]) -> Array:
        """The unweighted parts that compare a document with the query itself."""
        profiles = [self.query, *(text.profile for text in texts)]
        pairs = np.column_stack((np.zeros(len(rows), np.int64), np.arange(1, len(profiles))))
        found = np.zeros((len(rows), len(PARTS)))
        found[:, WORDS] = self._by_words[rows]
        for column, part in enumerate(SEARCH_PARTS, NEIGHBOURS + 1):
            found[:, column] = part.compare(self._index, list(map(part.of, profiles)), pairs)
        if self.meaning:
            found[:, [PASSAGES, MEANING]] = self.meaning.of_texts(profiles[1:])
        return found

    def _answers(self, rows: Array, texts: list[Analysis]) -> Array:
        """Which documents have real support. Unless a leading one has, a stray word makes no hit."""
        found, keys = self._evidence(rows, texts), self._word_keys
        terms = [text.search_fields.terms for text in texts]
        shared = positions(keys, np.concatenate([keys[:0], *terms])) < len(keys)
        held = np.bincount(np.arange(len(rows)).repeat(list(map(len, terms))), shared, len(rows))
        several = held >= 2
        if self.meaning:
            several &= found[:, PASSAGES] >= ANSWERING[PASSAGES] / 2
        by_words = several | ((held >= 1) & ((held >= len(keys) / 2) | _reaching(found, 0.7)))
        return np.asarray(by_words | _reaching(found, 1))

    def support(self, row: int) -> Array:
        """What each seed gives to a row's `neighbours`."""
        rows = np.array([row])
        return np.asarray(self._support(rows, self._snapshot.analyses(rows))[0])

    def _support(self, rows: Array, texts: list[Analysis]) -> Array:
        """Similar documents tend to answer the same queries, so each gains from its nearest seeds' scores."""
        alike = TfIdf.of(self.inverted, texts).cosines(self._seed_words)
        if self.meaning:
            vectors = self.meaning.text_vectors([text.profile for text in texts])
            alike = (alike + self.meaning.likeness(np.einsum("ik,jk", vectors, self._seed_vectors)) ** 2) / 2
        alike[rows[:, None] == self.seeds] = 0
        np.put_along_axis(alike, np.argsort(-alike, axis=1, kind="stable")[:, NEAREST:], 0, axis=1)
        return np.asarray(alike * self._seed_scores / (alike.sum(axis=1, keepdims=True) + SMOOTHING))

    def _bm25(self, bag: WeightedWords) -> Array:
        """Over the root of the best document's, since the raw scores fall with the length of a query."""
        scores = np.zeros(len(self.inverted.live))
        self.inverted.add_bm25(bag.keys, bag.weights, scores)
        scores *= self._others
        scores /= np.sqrt(scores.max()) or 1
        return scores


def candidates_for(top: int) -> int:
    """How many documents get their full score, to find the best `top`."""
    return max(CANDIDATES, CANDIDATES_A_HIT * top)


def _reaching(evidence: Array, share: float) -> Array:
    return np.asarray(
        np.any([evidence[:, part] >= share * least for part, least in ANSWERING.items()], axis=0)
    )
