"""The words of a text as keyphrase methods count them: hyphenated ones whole, each with a role."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property

from ..text.words import Tag, Words
from . import french

NOUN, ADJECTIVE, JOINT, OTHER = b"najo"  # a joint is the "de" of "base de données"

_HYPHENS = ("-", "\u2010", "\u2011")


@dataclass(frozen=True)
class Units:
    """Punctuation marks are units too, so two words with a comma between them are not adjacent."""

    words: Words
    firsts: Array  # the range of `Words` that each covers
    ends: Array
    roles: Array

    @classmethod
    def of(cls, words: Words) -> Self:
        hyphens = _inner_hyphens(words)
        opens = ~hyphens
        opens[1:] &= ~hyphens[:-1]
        firsts = opens.nonzero()[0]
        ends = np.append(firsts, len(words))[1:]
        return cls(words, firsts, ends, _roles(words, ends - 1, compound=ends - firsts > 1))

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def stems(self) -> list[str]:
        """Those of a hyphenated word's parts are joined by spaces."""
        stems = self.words.stems
        return [
            stems[first] if end - first == 1 else " ".join(stems[first:end:2])
            for first, end in zip(self.firsts.tolist(), self.ends.tolist(), strict=True)
        ]

    def numbered(self, firsts: Array, lasts: Array, texts: Array) -> tuple[Array, Array]:
        """Number runs of units in order of first occurrence, alike if they have the same stems and text.

        Gives the number of each run, and the first run of each number.
        """
        stems, earliest = self.stems, dict[tuple[int, str], int]()
        runs = enumerate(zip(firsts.tolist(), (lasts + 1).tolist(), texts.tolist(), strict=True))
        found = [earliest.setdefault((text, " ".join(stems[a:b])), at) for at, (a, b, text) in runs]
        is_earliest = np.array(found, np.int64) == np.arange(len(found))
        return (is_earliest.cumsum() - 1)[found], is_earliest.nonzero()[0]


def _inner_hyphens(words: Words) -> Array:
    """A mask of the hyphens that touch a word on either side."""
    tokens = words.tokens
    inner = np.zeros(len(tokens), np.bool_)
    touching = words.ends[:-1] == words.starts[1:]
    for at in ((touching[:-1] & touching[1:]).nonzero()[0] + 1).tolist():
        inner[at] = tokens[at] in _HYPHENS and tokens[at - 1][-1].isalnum() and tokens[at + 1][0].isalnum()
    return inner


def _roles(words: Words, lasts: Array, compound: Array) -> Array:
    tags, roles = words.tags[lasts], np.full(len(lasts), OTHER, np.uint8)
    if words.tagged:
        roles[(tags == Tag.ADJECTIVE.value) | compound] = ADJECTIVE  # "strife-torn" ends in a verb
        roles[(tags == Tag.NOUN.value) | (tags == Tag.PROPER_NOUN.value)] = NOUN
    else:
        roles[((tags == Tag.UNKNOWN.value) & ~words.stop[lasts]) | compound] = NOUN
    tokens = list(map(words.tokens.__getitem__, lasts.tolist()))
    for at in (roles != OTHER).nonzero()[0].tolist():
        if not (tokens[at].isalpha() or any(map(str.isalnum, tokens[at]))):  # taggers call "%" a noun
            roles[at] = OTHER
    if words.language == "fr":
        if not words.tagged:
            roles[french.not_nominal(tokens)] = OTHER
        roles[french.joints(tokens)] = JOINT
    return roles
