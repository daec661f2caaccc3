"""Compare two documents' category DAGs: the cosine of their concepts' scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kbindex import Index
from kbindex.arrays import Array

from ..measures.vectors import SparseVector, cosines
from ..results.keyphrases import Offsets
from ..results.similarity import Explanation, Match, Part
from ..text.document import Document
from ..topics import LINK_PROBABILITY
from ..topics.indexing import index_document
from ..topics.taxonomy import Taxonomy, require_categories

TOPICS = "topics"
_CONCEPTS_NAMED = 2


@dataclass(frozen=True, slots=True)
class Scored:
    vector: SparseVector  # categories under their own numbers, and articles after them
    nearest: Array  # for each entry, the position in `terms` of the nearest term below it
    terms: tuple[tuple[str, Offsets], ...]


class SharedTopics:
    def __init__(self, index: Index) -> None:
        require_categories(index)
        self._index = index

    def prepare(self, document: Document) -> Scored:
        indexed = index_document(document, frozenset(), LINK_PROBABILITY)
        dag = indexed.dag
        ways = defaultdict(list)
        for position, entity in enumerate(indexed.terms):
            for concept in dag.ancestries[entity]:
                ways[concept].append((len(dag.path(entity, concept)), position))
        concepts = sorted(dag.concepts, key=self._number)
        scores = np.array([dag.scores[concept] for concept in concepts])
        weights = (scores / (np.linalg.norm(scores) or 1)).astype(np.float32)
        return Scored(
            SparseVector(np.array(list(map(self._number, concepts)), np.uint32), weights),
            np.array([min(ways[concept])[1] for concept in concepts], np.int32),
            tuple((term.text, tuple(term.offsets)) for term in indexed.terms.values()),
        )

    def score(self, a: Scored, b: Scored) -> float:
        return float(self.scores([a, b], [(0, 1)])[0])

    def scores(self, prepared: Sequence[Scored], pairs: ArrayLike) -> Array:
        return cosines([scored.vector for scored in prepared], pairs)

    def explain(self, a: Scored, b: Scored) -> Explanation:
        """Each shared concept counts for the nearest term below it on each side."""
        shared, added = a.vector.shared(b.vector)
        added /= max(added.sum(), 1)  # as the score is capped
        left, right = (side.nearest[side.vector.ids.searchsorted(shared)].tolist() for side in (a, b))
        groups = defaultdict(list)
        for at in np.argsort(-added, kind="stable").tolist():
            groups[a.terms[left[at]], b.terms[right[at]]].append(at)
        matches = [
            Match(x, y, self._via(shared[rows]), float(added[rows].sum()), TOPICS, x_offsets, y_offsets)
            for ((x, x_offsets), (y, y_offsets)), rows in groups.items()
        ]
        matches.sort(key=lambda match: -match.contribution)
        return Explanation((Part(TOPICS, self.score(a, b)),), tuple(matches))

    def _number(self, concept: int) -> int:
        return concept if concept >= 0 else len(self._index.categories) + ~concept

    def _via(self, numbers: Array) -> str:
        taxonomy, size = Taxonomy(self._index, frozenset()), len(self._index.categories)
        labels = [taxonomy.label(n if n < size else ~(n - size)) for n in numbers[:_CONCEPTS_NAMED].tolist()]
        others = len(numbers) - _CONCEPTS_NAMED
        return f"under {', '.join(labels)}" + (f" and {others} more" if others > 0 else "")
