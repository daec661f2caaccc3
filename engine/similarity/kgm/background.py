"""Counts over a collection that the user names, to stand in for those of the knowledge base."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from kbindex.errors import QueryError

from ...keyphrases.phrases import find_phrases

if TYPE_CHECKING:
    from ...text.document import Document


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Background:
    """Phrases are known by their stems."""

    size: int
    df: Counter[str]
    sentences: dict[str, set[int]]  # numbered through the whole collection

    @classmethod
    def of(cls, documents: Iterable["Document"]) -> Self:
        df: Counter[str] = Counter()
        sentences: dict[str, set[int]] = {}
        size = before = 0
        for document in documents:
            numbers = document.words.sentences.tolist()
            for phrase in find_phrases(document.words):
                df[phrase.stems] += 1
                found = sentences.setdefault(phrase.stems, set())
                found.update(before + numbers[first] for first, _ in phrase.tokens)
            size, before = size + 1, before + max(numbers, default=0) + 1
        if not size:
            raise QueryError("the background collection has no documents; name one that has, or leave it out")
        return cls(size, df, sentences)

    def idf(self, stems: str) -> float:
        return math.log2(self.size / max(self.df[stems], 1))

    def shared_sentences(self, a: str, b: str) -> int:
        return len(self.sentences.get(a, set()) & self.sentences.get(b, set()))
