"""Explicit semantic analysis (Gabrilovich and Markovitch, 2007): texts as vectors of entities."""

from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from ..relatedness.vectors import concept_vector, main_terms
from ..text.document import Document
from ..text.name_tokens import tokens_of
from ..text.segmentation import segment
from .concepts import ConceptCosine, Concepts, Word

MOST_CONCEPTS = 2000  # in a text's vector; chosen on SemEval-2014's training split and sts-news


@dataclass(frozen=True, slots=True)
class Evoked(Concepts):
    """The entities that a text's words evoke."""

    text: str


class ExplicitSemantics(ConceptCosine[Evoked]):
    """A shared concept counts for the word on each side that does most to evoke it."""

    part = "concepts"

    def __init__(self, index: Index) -> None:
        if not index.manifest.counts["texts"]:
            raise QueryError(
                f"{index.folder}: ESA needs texts, and this index has none; "
                "build it again with long_abstracts, or from Wikipedia's pages-articles"
            )
        self._index = index

    def prepare(self, document: Document) -> Evoked:
        return Evoked(concept_vector(document, MOST_CONCEPTS), document.text)

    def words_behind(self, document: Evoked, concepts: Array) -> list[Word]:
        tokens = tokens_of(segment(document.text))
        terms = self._index.terms.of_tokens(tokens)
        main = main_terms(self._index, terms, concepts).tolist()
        words = {}
        for term in set(main):
            found = np.flatnonzero(terms.of_token == term)
            offsets = tuple(zip(tokens.starts[found].tolist(), tokens.ends[found].tolist(), strict=True))
            words[term] = Word(document.text[slice(*offsets[0])], offsets)
        return [words[term] for term in main]

    def via(self, concepts: list[int]) -> str:
        return f"concept{'s' * (len(concepts) > 1)} {', '.join(map(self._index.title, concepts))}"
