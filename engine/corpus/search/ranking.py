"""The score of a stored document for a query: a weighted mean of parts, each from 0 to 1.

The settings were chosen on tasks made from training splits; tools/fit/search.py scores them there.
"""

from collections.abc import Sequence

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...relatedness.top_k import top_k
from ..storage.entries import Analysis, PackedAnalysis
from ..storage.snapshot import Snapshot
from ..storage.table import AnalysisTable
from .bags import TfIdf, WeightedWords, query_words
from .inverted import InvertedIndex
from .leaders import leaders
from .meaning import Meaning
from .parts import SEARCH_PARTS, compared, unit_vector
from .postings import CONCEPT, CONCEPTS_INDEXED, ENTITY, keys_of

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
NEARLY = 0.7  # of those values
_ROWS_AT_ONCE = 1000
_SIGNS = 4
_SIGNS_ERROR = 0.08  # a little over the standard error of a cosine that is estimated from 384 signs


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
        self._snapshot, self.inverted, self.query = snapshot, inverted, query.profile
        self._identical = inverted.holding(query.search_fields.text_key)
        others = inverted.live & ~self._identical  # the query itself has nothing to add
        self._left_out = np.flatnonzero(~others)
        self._sources = others if barred is None else others & ~barred
        self.meaning = Meaning.of(index, self.query) if inverted.has_vectors else None
        weights = WEIGHTS_WITH_ENCODER if self.meaning else WEIGHTS
        self._weights = weights / weights.sum()

        self.words, self._word_keys = query_words(index, inverted, query)
        # All that the inverted index knows of every row. The last is filled only with an encoder.
        self._known = np.zeros((5 if self.meaning else 4, len(inverted.live)), np.float32)
        self._by_words, self._by_feedback, self._by_entities, self._by_concepts = self._known[:4]
        self._read: dict[int, PackedAnalysis] = {}  # the leading documents and the seeds
        if self.meaning:
            self._known[_SIGNS] = self.meaning.estimates(inverted)

        self._fill_bm25(self.words, self._by_words)
        leading_rows, leading = self._best_sources((1, 0, 0, 0, 1), FEEDBACK_DOCUMENTS)
        shares = self._by_words[leading_rows].astype(np.float64)
        if self.meaning:
            shares = shares + self.meaning.of_texts(leading)[:, 1]
        self.feedback = TfIdf.of(inverted, leading).sum(shares**FEEDBACK_POWER, FEEDBACK_WORDS)
        self._fill_bm25(self.feedback, self._by_feedback)

        self.seeds, seeds = self._best_sources((0.5, 0.5, 0, 0, 1), SEEDS)
        self._seed_words = TfIdf.of(inverted, seeds)
        self._seed_scores = (self._by_words[self.seeds] + self._by_feedback[self.seeds]) / 2
        if self.meaning:
            self._seed_vectors = self.meaning.text_vectors(seeds)
            self._seed_scores = (self._seed_scores + self.meaning.of_texts(seeds).mean(axis=1)) / 2

        entities, concepts = unit_vector(self.query.features["entities"]), self.query.features["concepts"]
        inverted.add_products(keys_of(ENTITY, entities.ids), entities.weights, self._by_entities)
        kept = top_k(concepts.weights, CONCEPTS_INDEXED)
        inverted.add_products(keys_of(CONCEPT, concepts.ids[kept]), concepts.weights[kept], self._by_concepts)
        is_answered = self._identical.any() or self._answers(leading_rows, leading).any()
        self.hits = self._hits(bool(is_answered), seeds)  # a mask of the rows

    def _best_sources(self, weights: Sequence[float], top: int) -> tuple[Array, AnalysisTable]:
        rows = leaders(self._known, weights, self._sources, top, positive=True)
        self._read.update(zip(rows.tolist(), self._packed(rows), strict=True))
        return rows, self._analyses(rows)

    def _packed(self, rows: Array) -> list[PackedAnalysis]:
        wanted = rows.tolist()
        read = iter(self._snapshot.packed_analyses([row for row in wanted if row not in self._read]))
        return [self._read.get(row) or next(read) for row in wanted]

    def _analyses(self, rows: Array) -> AnalysisTable:
        return AnalysisTable(self._packed(rows))

    def _hits(self, is_answered: bool, seeds: AnalysisTable) -> Array:
        """The seeds are judged by their parts, and all other rows by what the inverted index knows."""
        share = NEARLY if is_answered else 1
        hits = self._identical | (self._by_entities >= share * ANSWERING[ENTITIES])
        hits |= self._by_concepts >= share * ANSWERING[CONCEPTS]
        if is_answered:
            hits |= self._by_words > 0
            if self.meaning:
                hits |= self._known[_SIGNS] >= ANSWERING[PASSAGES] + _SIGNS_ERROR
            if len(unsure := self.seeds[~hits[self.seeds]]):
                hits[unsure] = _reaching(self._evidence(unsure, self._analyses(unsure)), NEARLY)
        else:
            hits |= self.inverted.count_held(self._word_keys) >= max((len(self._word_keys) + 1) // 2, 1)
            hits[self.seeds] |= self._answers(self.seeds, seeds)
        hits &= self.inverted.live
        return np.asarray(hits)

    def candidates(self, allowed: Array, top: int) -> Array:
        """The rows that are best by what the inverted index knows of their scores, the likeliest first."""
        weights = self._weights
        # A document's neighbours score much as it does itself.
        lent = weights[NEIGHBOURS] / (4 if self.meaning else 2)
        shares = (
            weights[WORDS] + lent,
            weights[FEEDBACK] + lent,
            weights[ENTITIES] + weights[CONTEXT],
            weights[CONCEPTS] + weights[THEME],
            weights[PASSAGES] + weights[MEANING] + 2 * lent,
        )
        identical, count = np.flatnonzero(self._identical & allowed), candidates_for(top)
        others = leaders(self._known, shares, allowed, count)
        return np.append(identical, others[~self._identical[others]])[:count]

    def scores(self, rows: Array) -> Array:
        """The full score of each row."""
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        sums = [self.parts(rows[start : start + _ROWS_AT_ONCE]).sum(axis=1) for start in starts]
        return np.where(self._identical[rows], 1, np.concatenate([np.empty(0), *sums]))

    def parts(self, rows: Array) -> Array:
        """What each part adds to each row's score. `identical` makes that of the query's own text up to 1."""
        texts = self._analyses(rows)
        found = self._evidence(rows, texts)
        found[:, FEEDBACK] = self._by_feedback[rows]
        found[:, NEIGHBOURS] = self._support(rows, texts).sum(axis=1)
        found[:, :IDENTICAL] = found[:, :IDENTICAL].clip(0, 1) * self._weights
        found[:, IDENTICAL] = self._identical[rows] * (1 - found.sum(axis=1))
        return found

    def _evidence(self, rows: Array, texts: AnalysisTable) -> Array:
        """The unweighted parts that compare a document with the query itself."""
        found = np.zeros((len(rows), len(PARTS)))
        found[:, WORDS] = self._by_words[rows]
        found[:, ENTITIES : THEME + 1] = compared(self.query, texts)
        if self.meaning:
            found[:, [PASSAGES, MEANING]] = self.meaning.of_texts(texts)
        return found

    def _answers(self, rows: Array, texts: AnalysisTable) -> Array:
        """Which documents have real support. Unless a leading one has, a stray word makes no hit."""
        found, keys = self._evidence(rows, texts), self._word_keys
        terms, _ = texts.terms()
        held = np.bincount(terms.rows(), np.isin(terms.values, keys), len(rows))
        several = held >= 2
        if self.meaning:
            several &= found[:, PASSAGES] >= ANSWERING[PASSAGES] / 2
        by_words = several | ((held >= 1) & ((held >= len(keys) / 2) | _reaching(found, NEARLY)))
        return np.asarray(by_words | _reaching(found, 1))

    def support(self, row: int) -> Array:
        """What each seed gives to a row's `neighbours`."""
        rows = np.array([row])
        return np.asarray(self._support(rows, self._analyses(rows))[0])

    def _support(self, rows: Array, texts: AnalysisTable) -> Array:
        """Similar documents tend to answer the same queries, so each gains from its nearest seeds' scores."""
        alike = TfIdf.of(self.inverted, texts).cosines(self._seed_words)
        if self.meaning:
            vectors = self.meaning.text_vectors(texts)
            alike = (alike + self.meaning.likeness(np.einsum("ik,jk", vectors, self._seed_vectors)) ** 2) / 2
        alike[rows[:, None] == self.seeds] = 0
        np.put_along_axis(alike, np.argsort(-alike, axis=1, kind="stable")[:, NEAREST:], 0, axis=1)
        return np.asarray(alike * self._seed_scores / (alike.sum(axis=1, keepdims=True) + SMOOTHING))

    def _fill_bm25(self, bag: WeightedWords, scores: Array) -> None:
        """Over the root of the best document's, since the raw scores fall with the length of a query."""
        self.inverted.add_bm25(bag.keys, bag.weights, scores)
        scores[self._left_out] = 0
        scores *= 1 / (np.sqrt(scores.max()) or np.float32(1))


def candidates_for(top: int) -> int:
    """How many documents get their full score, to find the best `top`."""
    return max(CANDIDATES, CANDIDATES_A_HIT * top)


def _reaching(evidence: Array, share: float) -> Array:
    return np.asarray(
        np.any([evidence[:, part] >= share * least for part, least in ANSWERING.items()], axis=0)
    )
