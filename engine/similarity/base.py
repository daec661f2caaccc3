"""What every measure of similarity offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from kbindex.util.arrays import Array

from ..results.similarity import Explanation

if TYPE_CHECKING:
    from ..text.document import Document

Prepared = TypeVar("Prepared")


class Measure(ABC, Generic[Prepared]):
    """A symmetric score in [0, 1] that depends on the two documents, the index and the settings alone."""

    @abstractmethod
    def prepare(self, document: "Document") -> Prepared:
        """Analyse a document once. The result can be pickled, and holds no index."""

    @abstractmethod
    def compare(self, documents: list[Prepared], pairs: Array) -> Array:
        """The score of each row of two positions. There is a row, and every document is in one."""

    @abstractmethod
    def explain(self, a: Prepared, b: Prepared) -> Explanation:
        """Parts and matches that each add up to the score."""

    def score(self, a: Prepared, b: Prepared) -> float:
        return float(self.compare([a, b], np.array([[0, 1]]))[0])

    def scores(self, prepared: Sequence[Prepared], pairs: ArrayLike) -> Array:
        """As `score` for each pair of positions, only faster. What is in no pair is not looked at."""
        used, places = np.unique(np.asarray(pairs, np.int64), return_inverse=True)
        if not len(used):
            return np.zeros(0)
        return self.compare([prepared[at] for at in used.tolist()], places.reshape(-1, 2))
