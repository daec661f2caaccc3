"""Measures that are made of other measures."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from kbindex.util.arrays import Array

from ..results.similarity import Explanation, Match, Part
from ..text.document import Document
from .base import Measure
from .kgm.graph import text_digest

SAME_TEXT = "same text"
_ROUNDING = 1e-5


class Mean(Measure[tuple[Any, ...]]):
    """The mean of several measures."""

    def __init__(self, *measures: Measure[Any]) -> None:
        self._measures = measures

    def prepare(self, document: Document) -> tuple[Any, ...]:
        return tuple(measure.prepare(document) for measure in self._measures)

    def compare(self, documents: list[tuple[Any, ...]], pairs: Array) -> Array:
        each = [
            measure.compare([document[at] for document in documents], pairs)
            for at, measure in enumerate(self._measures)
        ]
        mean: Array = np.mean(each, axis=0)
        return mean

    def explain(self, a: tuple[Any, ...], b: tuple[Any, ...]) -> Explanation:
        each = [measure.explain(x, y) for measure, x, y in zip(self._measures, a, b, strict=True)]
        return _summed(each, 1 / len(each))


class Known(NamedTuple):
    """A prepared document, and what tells its text from others."""

    digest: bytes  # empty for a blank text
    prepared: Any


class Reflexive(Measure[Known]):
    """A text scores 1 with itself, even if the measure finds nothing in it. A blank one still scores 0."""

    def __init__(self, measure: Measure[Any]) -> None:
        self._measure = measure

    def prepare(self, document: Document) -> Known:
        digest = text_digest(document.text) if document.text.strip() else b""
        return Known(digest, self._measure.prepare(document))

    def compare(self, documents: list[Known], pairs: Array) -> Array:
        scores = self._measure.compare([document.prepared for document in documents], pairs)
        numbers = {b"": 0}
        first, second = np.array([numbers.setdefault(d.digest, len(numbers)) for d in documents])[pairs.T]
        return np.where((first == second) & (first > 0), 1.0, scores)

    def explain(self, a: Known, b: Known) -> Explanation:
        found = self._measure.explain(a.prepared, b.prepared)
        if not a.digest or a.digest != b.digest:
            return found
        rest = 1 - sum(part.contribution for part in found.parts)
        if rest < _ROUNDING:
            return _summed([found], 1 / (1 - rest))
        same = Match("", "", "the same text", rest, SAME_TEXT, (), ())
        return _summed([found, Explanation((Part(SAME_TEXT, rest),), (same,))], 1)


def _summed(found: list[Explanation], factor: float) -> Explanation:
    parts = [replace(p, contribution=factor * p.contribution) for each in found for p in each.parts]
    matches = [replace(m, contribution=factor * m.contribution) for each in found for m in each.matches]
    return Explanation(tuple(parts), tuple(sorted(matches, key=lambda match: -match.contribution)))
