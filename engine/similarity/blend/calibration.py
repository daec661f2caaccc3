"""Turn the evidence into a score on the scale that people use, and share it out among the parts.

What counts as alike depends on length: two headlines can share most of their words, two reports
never do. So there is a scale for two short texts, for a short and a long one, and for two paragraphs
and for two articles, and a pair in between takes some of each.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...options.similarity import PARTS

WEIGHTS = Path(__file__).with_name("weights.json")
LENGTHS = ("short-short", "short-long", "long-long", "articles")
# In distinct words, without stop words: where the longer text stops being short, and the shorter turns long.
LONGER_GROWS, SHORTER_GROWS = (6, 14), (18, 30)
ARTICLE_GROWS = (45, 85)  # and where the shorter turns from a paragraph into an article


@dataclass(frozen=True, slots=True)
class Scale:
    """From evidence to a score, for texts of one pair of `LENGTHS`."""

    weights: Array  # of the parts
    powers: Array  # to which each part's evidence is raised
    centre: float  # of the logistic curve that the weighted mean goes through
    slope: float

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        weights, powers = (np.array([fields[key][part] for part in PARTS]) for key in ("weights", "powers"))
        return cls(weights, powers, fields["centre"], fields["slope"])

    def contributions(self, evidence: Array, counted: Array) -> Array:
        """A row for each pair, whose sum is its score. The curve keeps 0 and 1 where they are."""
        weights = self.weights * counted
        parts = weights * evidence**self.powers
        total = parts.sum(axis=1)
        mean = total / np.maximum(weights.sum(axis=1), 1e-300)
        low, high = self._logistic(np.array([0.0, 1.0]))
        score = (self._logistic(mean) - low) / (high - low)
        shared: Array = parts * (score / np.maximum(total, 1e-300))[:, None]
        return shared

    def _logistic(self, values: Array) -> Array:
        return np.asarray(1 / (1 + np.exp(self.slope * (self.centre - values))))


def kind_of(has_texts: bool, has_encoder: bool) -> str:
    """Each kind of index has scales of its own."""
    return ("with texts" if has_texts else "without texts") + (", with an encoder" if has_encoder else "")


def fitted_scales(index: Index) -> tuple[Scale, ...]:
    """A scale for each of `LENGTHS`, as tools/fit/similarity.py stored them."""
    return _stored_scales(kind_of(index.terms.texts > 0, index.encoder is not None))


@cache
def _stored_scales(kind: str) -> tuple[Scale, ...]:
    fitted = json.loads(WEIGHTS.read_bytes())[kind]
    return tuple(Scale.of(fitted[lengths]) for lengths in LENGTHS)


def length_shares(words: Array) -> Array:
    """How much of each scale a pair takes, given a row of its two word counts."""
    one_is_long = np.interp(np.maximum(*words.T), LONGER_GROWS, (0, 1))
    both_are_long = np.interp(np.minimum(*words.T), SHORTER_GROWS, (0, 1))
    articles = np.interp(np.minimum(*words.T), ARTICLE_GROWS, (0, 1))
    return np.array([1 - one_is_long, one_is_long - both_are_long, both_are_long - articles, articles])


def contributions(scales: tuple[Scale, ...], evidence: Array, counted: Array, words: Array) -> Array:
    """What each part adds to each pair's score, under the scales that the pair's lengths call for."""
    found = np.zeros_like(evidence)
    for scale, shares in zip(scales, length_shares(words), strict=True):
        rows = shares.nonzero()[0]
        found[rows] += shares[rows, None] * scale.contributions(evidence[rows], counted[rows])
    return found
