"""Explicit semantic analysis (Gabrilovich and Markovitch, 2007): texts as vectors of entities."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kbindex import Index
from kbindex.arrays import Array
from kbindex.errors import QueryError
from kbindex.names.tokens import tokenise

from ..measures.vectors import SparseVector, concept_vector, cosines, main_terms
from ..results.keyphrases import Offsets
from ..results.similarity import Explanation, Match, Part
from ..text.document import Document

CONCEPTS = "concepts"
MOST_CONCEPTS = 2000  # in a text's vector; chosen on SemEval-2014's training split and sts-news
_CONCEPTS_NAMED = 2


@dataclass(frozen=True, slots=True)
class Concepts:
    text: str
    vector: SparseVector


class ExplicitSemantics:
    def __init__(self, index: Index) -> None:
        if not index.manifest.counts["texts"]:
            raise QueryError(
                f"{index.folder}: ESA needs texts, and this index has none; "
                "build it again with long_abstracts, or from Wikipedia's pages-articles"
            )
        self._index = index

    def prepare(self, document: Document) -> Concepts:
        return Concepts(document.text, concept_vector(document, MOST_CONCEPTS))

    def score(self, a: Concepts, b: Concepts) -> float:
        return float(self.scores([a, b], [(0, 1)])[0])

    def scores(self, prepared: Sequence[Concepts], pairs: ArrayLike) -> Array:
        return cosines([concepts.vector for concepts in prepared], pairs)

    def explain(self, a: Concepts, b: Concepts) -> Explanation:
        """Each shared concept counts for the word on each side that does most to evoke it."""
        shared, added = a.vector.shared(b.vector)
        added /= max(added.sum(), 1)  # as the score is capped
        left, right = self._main_words(a.text, shared), self._main_words(b.text, shared)
        groups = defaultdict(list)
        for at in np.argsort(-added, kind="stable").tolist():
            groups[left[at], right[at]].append(at)
        matches = [
            Match(x.text, y.text, self._via(shared[rows]), float(added[rows].sum()), CONCEPTS, x.at, y.at)
            for (x, y), rows in groups.items()
        ]
        matches.sort(key=lambda match: -match.contribution)
        return Explanation((Part(CONCEPTS, self.score(a, b)),), tuple(matches))

    def _main_words(self, text: str, concepts: Array) -> list["_Word"]:
        tokens = tokenise(text)
        terms = self._index.terms.of_tokens(tokens)
        main = main_terms(self._index, terms, concepts).tolist()
        words = {}
        for term in set(main):
            found = np.flatnonzero(terms.of_token == term)
            offsets = tuple(zip(tokens.starts[found].tolist(), tokens.ends[found].tolist(), strict=True))
            words[term] = _Word(text[slice(*offsets[0])], offsets)
        return [words[term] for term in main]

    def _via(self, concepts: Array) -> str:
        named = ", ".join(map(self._index.title, concepts[:_CONCEPTS_NAMED].tolist()))
        others = len(concepts) - _CONCEPTS_NAMED
        return f"concept{'s' * (len(concepts) > 1)} {named}" + (f" and {others} more" if others > 0 else "")


@dataclass(frozen=True, slots=True, eq=False)
class _Word:
    text: str  # as it is first written
    at: Offsets
