"""What ESA and topics have in common: the cosine of two vectors of concepts, explained by words."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np

from kbindex.util.arrays import Array

from ..relatedness.vectors import SparseVector, cosines
from ..results.keyphrases import Offsets
from ..results.similarity import Explanation, Match, Part
from .base import Measure

_CONCEPTS_NAMED = 2


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """A word or phrase of one text. Each is one object, so it is compared by identity."""

    text: str  # as it is first written
    offsets: Offsets


@dataclass(frozen=True, slots=True)
class Concepts:
    """A text as a vector of concepts."""

    vector: SparseVector


Text = TypeVar("Text", bound=Concepts)


class ConceptCosine(Measure[Text]):
    """Each concept that two texts share counts for one word on each side."""

    part: ClassVar[str]

    @abstractmethod
    def words_behind(self, document: Text, concepts: Array) -> list[Word]:
        """The word that each of some of a text's concepts, which are sorted, counts for."""

    @abstractmethod
    def via(self, concepts: list[int]) -> str:
        """Name the concepts that two words share."""

    def compare(self, documents: list[Text], pairs: Array) -> Array:
        return cosines([document.vector for document in documents], pairs)

    def explain(self, a: Text, b: Text) -> Explanation:
        shared, added = a.vector.shared(b.vector)
        added /= max(added.sum(), 1)  # as the score is capped
        left, right = self.words_behind(a, shared), self.words_behind(b, shared)
        groups = defaultdict(list)
        for at in np.argsort(-added, kind="stable").tolist():
            groups[left[at], right[at]].append(at)
        matches = []
        for (x, y), rows in groups.items():
            via = self.via(shared[rows[:_CONCEPTS_NAMED]].tolist())
            if len(rows) > _CONCEPTS_NAMED:
                via += f" and {len(rows) - _CONCEPTS_NAMED} more"
            total = float(added[rows].sum())
            matches.append(Match(x.text, y.text, via, total, self.part, x.offsets, y.offsets))
        matches.sort(key=lambda match: -match.contribution)
        return Explanation((Part(self.part, self.score(a, b)),), tuple(matches))
