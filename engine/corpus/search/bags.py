"""Weighted words: those of a query, and those of stored texts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, Ragged, positions
from kbindex.util.jit import leaf

from ...relatedness.top_k import top_k
from ...text.terms import token_keys
from ..occurrences.keys import KeySet
from ..storage.accents import plain_keys
from ..storage.entries import Analysis
from ..storage.table import AnalysisTable
from .inverted import InvertedIndex

_SAMPLE_STEP = 32


@dataclass(frozen=True, slots=True)
class WeightedWords:
    """Weighted words."""

    keys: Array  # sorted
    weights: Array


@dataclass(frozen=True, slots=True)
class TfIdf:
    """The tf-idf of some texts' heaviest words, each text's of unit length."""

    keys: KeySet  # of all the texts
    words: Ragged  # places in `keys`
    weights: Array  # beside `words.values`

    @classmethod
    def of(cls, inverted: InvertedIndex, texts: AnalysisTable) -> Self:
        kept, (terms, term_counts) = texts.words(), texts.terms()
        counts = np.empty(len(kept.values))
        _look_up(kept.offsets, kept.values, terms.offsets, terms.values, term_counts, counts)
        keys = KeySet(kept.values)
        words = Ragged(kept.offsets, keys.find(kept.values))
        weights = (1 + np.log(counts)) * inverted.idf(keys.keys)[words.values]
        owners = words.rows()
        return cls(keys, words, weights / np.sqrt(np.bincount(owners, weights**2))[owners])

    def sum(self, shares: Array, top: int) -> WeightedWords:
        """The `top` words of a weighted sum of the texts, with weights that add up to 1."""
        totals = np.bincount(self.words.values, self.weights * shares[self.words.rows()], len(self.keys))
        kept = np.sort(best(totals, totals > 0, top))
        return WeightedWords(self.keys.keys[kept], totals[kept] / totals[kept].sum())

    def cosines(self, others: "TfIdf") -> Array:
        """A row for each of these texts, and a column for each of the others."""
        columns = np.zeros((len(others.keys) + 1, len(others.words)))  # the last row is for words they lack
        columns[others.words.values, others.words.rows()] = others.weights
        found = np.zeros((len(self.words), len(others.words)))
        places = others.keys.find(self.keys.keys)[self.words.values]
        _add_rows(self.words.offsets, places, self.weights, columns, found)
        return found


@leaf
def _look_up(
    offsets: Array, words: Array, term_offsets: Array, terms: Array, counts: Array, out: Array
) -> None:
    """The count of each word. A text's words are among its terms, and both are sorted."""
    for text in range(len(offsets) - 1):
        at = term_offsets[text]
        for entry in range(offsets[text], offsets[text + 1]):
            while at < term_offsets[text + 1] - 1 and terms[at] < words[entry]:
                at += 1
            out[entry] = counts[at]


@leaf
def _add_rows(offsets: Array, places: Array, weights: Array, matrix: Array, out: Array) -> None:
    for text in range(len(out)):
        for entry in range(offsets[text], offsets[text + 1]):
            for column in range(matrix.shape[1]):
                out[text, column] += weights[entry] * matrix[places[entry], column]


def query_words(index: Index, inverted: InvertedIndex, query: Analysis) -> tuple[WeightedWords, Array]:
    """A query's words with weights that add up to 1, and one sorted key for each word.

    A word with accents shares its weight with its spelling without them, as far as the corpus has each.
    """
    profile, fields = query
    own = profile.features["words"].ids
    plain = own.copy()
    if not profile.text.isascii():
        tokens = tokenise(profile.text)
        terms = index.terms.of_tokens(tokens)
        found, places = plain_keys(index, tokens, terms), positions(own, token_keys(terms))
        changed = (found > 0) & (places < len(own))
        plain[places[changed]] = found[changed]
    plain = np.where(inverted.frequencies(plain) > 0, plain, own)
    counts = fields.counts[fields.terms.searchsorted(own)]
    own = np.where(inverted.frequencies(own) > 0, own, plain)
    keys, places = np.unique(np.append(own, plain), return_inverse=True)
    weights = np.bincount(places, np.tile(1 + np.log(counts), 2), len(keys)) * inverted.idf(keys)
    return WeightedWords(keys, weights / (weights.sum() or 1)), np.unique(plain)


def best(scores: Array, allowed: Array, top: int) -> Array:
    """The positions of the highest allowed scores, the best first. Of equals, the earliest wins."""
    sample = scores[::_SAMPLE_STEP][allowed[::_SAMPLE_STEP]]
    if len(sample) > top:  # the best of a sample rule out most of the rest
        allowed = allowed & (scores >= np.partition(sample, -top)[-top])
    chosen = np.flatnonzero(allowed)
    chosen = chosen[top_k(scores[chosen], top)]
    return chosen[(-scores[chosen]).argsort(kind="stable")]
