"""Compare two documents' category DAGs: the cosine of their concepts' scores."""

from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ..options.text import TopicOptions
from ..relatedness.vectors import SparseVector
from ..text.document import Document
from ..topics.indexing import index_document
from ..topics.taxonomy import Taxonomy, require_categories
from .concepts import ConceptCosine, Concepts, Word


@dataclass(frozen=True, slots=True)
class Scored(Concepts):
    """The concepts of a text's DAG: categories under their own numbers, and articles after them."""

    nearest: Array  # for each concept, the position in `terms` of the nearest term below it
    terms: tuple[Word, ...]


class SharedTopics(ConceptCosine[Scored]):
    """A shared concept counts for the nearest term below it on each side."""

    part = "topics"

    def __init__(self, index: Index) -> None:
        require_categories(index)
        self._index = index

    def prepare(self, document: Document) -> Scored:
        indexed = index_document(document, frozenset(), TopicOptions.link_probability)
        dag = indexed.dag
        nearest: dict[int, tuple[int, int]] = {}  # the distance to a term, and its position
        for position, ancestry in enumerate(dag.ancestries[entity] for entity in indexed.terms):
            distances: dict[int, int] = {}
            for concept, child in ancestry.items():
                distance = distances[concept] = distances.get(child, 0) + 1
                if concept not in nearest or distance < nearest[concept][0]:
                    nearest[concept] = distance, position
        concepts = sorted(dag.concepts, key=self._number)
        scores = np.array([dag.scores[concept] for concept in concepts])
        weights = (scores / (np.linalg.norm(scores) or 1)).astype(np.float32)
        return Scored(
            SparseVector(np.array(list(map(self._number, concepts)), np.uint32), weights),
            np.array([nearest[concept][1] for concept in concepts], np.int32),
            tuple(Word(term.text, tuple(term.offsets)) for term in indexed.terms.values()),
        )

    def words_behind(self, document: Scored, concepts: Array) -> list[Word]:
        return [document.terms[at] for at in document.nearest[document.vector.ids.searchsorted(concepts)]]

    def via(self, concepts: list[int]) -> str:
        taxonomy, size = Taxonomy(self._index, frozenset()), len(self._index.categories)
        labels, _ = taxonomy.describe([n if n < size else ~(n - size) for n in concepts])
        return "under " + ", ".join(labels)

    def _number(self, concept: int) -> int:
        return concept if concept >= 0 else len(self._index.categories) + ~concept
