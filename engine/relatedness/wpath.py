"""Zhu and Iglesias's wpath: how alike two ontology classes are."""

from functools import lru_cache

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from .class_names import classes_called

K = 0.8


class WPath:
    """1 / (1 + length * K ** IC), with the information content of the most specific common ancestor."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._classes = index.classes
        self._ancestors = lru_cache(maxsize=None)(index.classes.ancestors)
        self._scores: dict[tuple[int, int], float] = {}

    def between(self, class_a: int, class_b: int) -> float:
        score = self._scores.get((class_a, class_b))
        if score is None:
            above_a, above_b = self._ancestors(class_a), self._ancestors(class_b)
            common = above_a.keys() & above_b.keys()
            length = min(above_a[node] + above_b[node] for node in common)
            information = max(float(self._classes.information_content[node]) for node in common)
            score = self._scores[class_a, class_b] = 1 / (1 + length * K**information)
        return score

    def matrix(self, rows: Array, columns: Array) -> Array:
        distinct_rows, row_places = np.unique(rows, return_inverse=True)
        distinct_columns, column_places = np.unique(columns, return_inverse=True)
        others = distinct_columns.tolist()
        scores = np.array([self.between(a, b) for a in distinct_rows.tolist() for b in others])
        return scores.reshape(len(distinct_rows), len(others))[row_places][:, column_places]

    def resolve(self, name: str) -> int:
        """The class meant by a local name or a label, in any case and spacing, or by an IRI."""
        return classes_called(self._index, name)[0]
