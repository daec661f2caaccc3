"""The mean of several measures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from kbindex.arrays import Array

from ..results.similarity import Explanation, Match, Part
from ..text.document import Document

if TYPE_CHECKING:
    from . import Measure

Prepared = tuple[Any, ...]  # by each measure


class Mean:
    def __init__(self, *measures: "Measure[Any]") -> None:
        self._measures = measures

    def prepare(self, document: Document) -> Prepared:
        return tuple(measure.prepare(document) for measure in self._measures)

    def score(self, a: Prepared, b: Prepared) -> float:
        return float(self.scores([a, b], [(0, 1)])[0])

    def scores(self, prepared: Sequence[Prepared], pairs: ArrayLike) -> Array:
        each = [
            measure.scores([document[at] for document in prepared], pairs)
            for at, measure in enumerate(self._measures)
        ]
        mean: Array = np.mean(each, axis=0)
        return mean

    def explain(self, a: Prepared, b: Prepared) -> Explanation:
        share = 1 / len(self._measures)
        parts: list[Part] = []
        matches: list[Match] = []
        for measure, x, y in zip(self._measures, a, b, strict=True):
            found = measure.explain(x, y)
            parts += (replace(part, contribution=share * part.contribution) for part in found.parts)
            matches += (replace(match, contribution=share * match.contribution) for match in found.matches)
        return Explanation(tuple(parts), tuple(sorted(matches, key=lambda match: -match.contribution)))
