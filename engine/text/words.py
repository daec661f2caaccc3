"""The words of a text, as parallel arrays."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import repeat

from kbindex.names.stems import stems_of
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property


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

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def tokens(self) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    @cached_property
    def stems(self) -> list[str]:
        """Lower-cased Snowball stems, which stand in for lemmas."""
        return list(map(stem, self.tokens, repeat(self.language)))


@lru_cache(maxsize=1 << 17)
def stem(word: str, language: str) -> str:
    """The stem of a word, or the word in lower case if Snowball lacks the language."""
    return stems_of([word.lower().encode(errors="replace").decode()], language)[0]
