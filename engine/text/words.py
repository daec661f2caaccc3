"""The words of a text, as parallel arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kbindex.names.stems import stems_of
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property

from .segmentation import GONE, as_read


class Tag(IntEnum):
    """The parts of speech that any method tells apart."""

    NOUN = 0
    PROPER_NOUN = 1
    ADJECTIVE = 2
    VERB = 3  # auxiliaries and modals too
    ADVERB = 4
    NUMBER = 5
    PUNCTUATION = 6
    OTHER = 7
    UNKNOWN = 8  # any word of a blank pipeline, which knows only numbers and punctuation


@dataclass(frozen=True)
class Words:
    """spaCy's tokens of a text, without those that are white space."""

    text: str
    starts: Array  # code points into the text
    ends: Array
    tags: Array  # `Tag`
    stop: Array  # whether it is on spaCy's stop list, in any letter case
    sentences: Array  # counted from 0
    tagged: bool
    language: str
    mended: str | None = None  # `Segmentation.mended`

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def tokens(self) -> list[str]:
        """As they are read: a word that was broken at a line end is whole."""
        text = self.mended or self.text
        found = [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]
        return [word.replace(GONE, "") or word for word in found] if GONE in text else found

    def wording(self, start: int, end: int) -> str:
        """A part of the text as it is read, on one line."""
        return as_read((self.mended or self.text)[start:end])

    @cached_property
    def stems(self) -> list[str]:
        """Lower-cased Snowball stems, which stand in for lemmas."""
        return list(map(stems_by_word(self.tokens, self.language).__getitem__, self.tokens))


def within(offsets: Array, spans: list[tuple[int, int]]) -> Array:
    """A mask of the sorted offsets that lie in any of the spans."""
    firsts, ends = offsets.searchsorted(np.array(spans, np.int64).reshape(-1, 2).T)
    size = len(offsets) + 1
    depth: Array = (np.bincount(firsts, minlength=size) - np.bincount(ends, minlength=size)).cumsum()
    return depth[:-1] > 0


def stems_by_word(words: Iterable[str], language: str) -> dict[str, str]:
    """The stem of each distinct word, or the word in lower case if Snowball lacks the language."""
    distinct = set(words)
    lower = [word.lower().replace("’", "'").encode(errors="replace").decode() for word in distinct]
    return dict(zip(distinct, stems_of(lower, language), strict=True))


def stem(word: str, language: str) -> str:
    """The stem of one word. `stems_by_word` is much faster for many."""
    return stems_by_word([word], language)[word]
