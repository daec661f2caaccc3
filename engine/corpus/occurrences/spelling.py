"""The keys by which the spellings of a name are compared."""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from kbindex.names.tokens import tokenise

from ...linking.names.cues import JUNIOR, SUFFIX, TITLE, find_cues
from ..storage.accents import unaccented

_WORD = re.compile(r"[^\s.,_/()\"\u201c\u201d\u2010-\u2015-]+")
_APOSTROPHES = str.maketrans("", "", "'\u2019")
_DOTTED = re.compile(r"(?<![^\s,])(?:\w\.)+\w\.?$")  # S.A., at the end of a name
_MOST_WORDS = 5  # of a person's name
PREFIX_BYTES = 8


class Spelling(NamedTuple):
    """A name without its capitals, accents and punctuation, and with any surname last."""

    words: tuple[str, ...]
    generation: str = ""  # such as "jr"
    is_company: bool = False  # it had a suffix, such as Ltd

    @property
    def core(self) -> str:
        """Without spaces, so that "TimeWarner" is "Time Warner", and "U.S." is "US"."""
        return "".join(self.words) + self.generation

    @property
    def whole(self) -> str:
        return self.core + " co" * self.is_company

    @property
    def may_be_personal(self) -> bool:
        return 1 < len(self.words) <= _MOST_WORDS and not self.is_company and len(self.words[-1]) > 1

    def shortenings(self) -> tuple[str, ...]:
        """A person's name as John F Smith, John Smith, J F Smith and J Smith."""
        given, *middles, surname = self.words
        initials, end = "".join(word[0] for word in middles), surname + self.generation
        return tuple(first + middle + end for first in (given, given[0]) for middle in (initials, ""))


def folded(text: str) -> str:
    text = text.casefold()
    return (text if text.isascii() else unaccented(text)).translate(_APOSTROPHES)


def spelling_of(name: str) -> Spelling:
    text = folded(name).replace("&", " and ").replace("ization", "isation")
    words = _WORD.findall(text)
    if (
        "." in text
        and (dotted := _DOTTED.search(text))
        and _cues(last := dotted[0].replace(".", "")) & SUFFIX
    ):
        words[-len(last) :] = [last]
    generation, is_company = "", False
    while len(words) > 1 and (_cues(words[-1]) & SUFFIX or (is_company and words[-1] == "and")):
        words.pop()
        is_company = True
    if len(words) > 2 and _cues(words[-1]) & JUNIOR:
        generation = words.pop().replace("nr", "r")
    if len(words) > 1 and words[0] == "the":
        words = words[1:]
    elif "," in text and not is_company:
        surname = len(_WORD.findall(text.partition(",")[0]))
        words = words[surname:] + words[:surname]
    return Spelling(tuple(words) or (text,), generation, is_company)


def is_role(word: str, language: str) -> bool:
    """Whether it is a word such as "spokesman", which stands beside names and is seldom a subject."""
    return bool(_cues(word, language) & TITLE)


@lru_cache(maxsize=1 << 16)
def _cues(word: str, language: str = "") -> int:
    cues = find_cues(tokenise(word), language)
    return int(cues[0]) if len(cues) == 1 else 0


def hash_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little")


def prefix_of(text: str, padding: bytes = b"\0") -> int:
    """The first bytes of a text, as a number that sorts as the text does."""
    return int.from_bytes(text.encode(errors="replace")[:PREFIX_BYTES].ljust(PREFIX_BYTES, padding))
