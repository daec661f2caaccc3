"""The words that two entities' titles share, the rare ones counting most."""

import re
from bisect import bisect_left
from functools import lru_cache
from math import fsum, log1p

from kbindex import Index

_WORD = re.compile(r"[^\W_]{3,}")
_QUALIFIER = re.compile(r"[_ ]\(.*")
_CACHED_WORDS = 8192


class TitleWords:
    """Compares titles, and remembers how rare the latest words are."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._stop_words = frozenset(index.columns.strings("stop-words"))
        self._rarity = lru_cache(_CACHED_WORDS)(self._rarity_of)

    def overlap(self, a: int, b: int) -> float:
        """The share of the lighter title that the other has too, from 0 to 1."""
        first, second = self._words(a), self._words(b)
        if first.isdisjoint(second):
            return 0.0
        shared, *whole = (fsum(map(self._rarity, words)) for words in (first & second, first, second))
        return shared / min(whole)

    def _words(self, entity: int) -> set[str]:
        title = _QUALIFIER.sub("", self._index.title(entity))
        return set(_WORD.findall(title.lower())) - self._stop_words

    def _rarity_of(self, word: str) -> float:
        """By how many titles begin with the word, which their order tells without a table."""
        titles, start = self._index.titles, word.capitalize()
        count = bisect_left(titles, start + "`") - bisect_left(titles, start + "_")  # "`" follows "_"
        return log1p((len(titles) + 1) / (count + 1))
