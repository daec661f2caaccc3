"""Find a query's words and phrases in a text. Case, accents and punctuation do not matter."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.names.terms import NO_TERM
from kbindex.names.tokens import HAS_LETTER, HAS_LOWER, Tokens, tokenise, tokenise_many
from kbindex.util.arrays import Array

from ...text.terms import token_keys
from ..storage.accents import plain_keys, unaccented

_JOINED_FIGURES = re.compile(r"\d[.,]\d")
_LEAST_DIGITS = 3  # a shorter figure in a table is indexed together with its neighbour


@dataclass(frozen=True, slots=True)
class Spellings:
    """The tokens of a text that are words or figures."""

    places: Array  # among all its tokens
    hashes: Array  # without accents
    in_capitals: Array

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        first = tokens.folded[tokens.positions[:-1] + 1]
        places = np.flatnonzero((tokens.flags & HAS_LETTER > 0) | ((first >= ord("0")) & (first <= ord("9"))))
        return cls(places, _plain_hashes(tokens)[places], tokens.flags[places] & HAS_LOWER == 0)


def _plain_hashes(tokens: Tokens) -> Array:
    foreign = tokens.positions.searchsorted(np.flatnonzero(tokens.folded > 127)) - 1
    if not len(foreign):
        return tokens.hashes
    _, firsts, kinds = np.unique(tokens.hashes[foreign], return_index=True, return_inverse=True)
    written, shown = tokens.normalised(), foreign[firsts]
    spans = zip(tokens.positions[shown].tolist(), tokens.positions[shown + 1].tolist(), strict=True)
    bare, offsets = tokenise_many([unaccented(written[start:end]) for start, end in spans])
    whole, plain = np.diff(offsets) == 1, tokens.hashes[shown]
    plain[whole] = bare.hashes[offsets[:-1][whole]]
    hashes = tokens.hashes.copy()
    hashes[foreign] = plain[kinds]
    return hashes


@dataclass(frozen=True, slots=True)
class QueryPhrase:
    """One or more words in a row."""

    hashes: Array
    keys: list[Array]  # for each word that the inverted index knows, its keys with and without accents
    is_exact: bool  # or else any word with the same stem will do
    in_capitals: bool  # as US and WHO must be, which are stop words otherwise
    is_telling: bool  # more than an unquoted stop word

    @classmethod
    def of(cls, index: Index, text: str, quoted: bool) -> Self:
        tokens = tokenise(text)
        words, terms = Spellings.of(tokens), index.terms.of_tokens(tokens)
        own, plain = token_keys(terms), plain_keys(index, tokens, terms)
        is_long = (tokens.ends - tokens.starts >= _LEAST_DIGITS) & (not _JOINED_FIGURES.search(text))
        indexed = np.flatnonzero((own != NO_TERM) & ((tokens.flags & HAS_LETTER > 0) | is_long))
        keys = [np.array([own[at], plain[at] or own[at]]) for at in indexed]
        is_acronym = len(text) > 1 and text.isupper()  # AIDS is no form of "aid"
        is_exact = quoted or is_acronym or len(words.hashes) != 1 or not keys
        in_capitals = is_acronym and len(words.hashes) == 1 and not keys
        is_telling = bool(quoted or is_acronym or keys or len(words.hashes) > 1 or text.isdigit())
        return cls(words.hashes, keys, is_exact, in_capitals, is_telling)

    def find(self, words: Spellings) -> tuple[Array, Array]:
        """The first and the last token of each exact occurrence."""
        if not len(self.hashes):
            return words.places[:0], words.places[:0]
        last = len(self.hashes) - 1
        starts = np.flatnonzero(words.hashes[: max(len(words.hashes) - last, 0)] == self.hashes[0])
        for step in range(1, last + 1):
            starts = starts[words.hashes[starts + step] == self.hashes[step]]
        if self.in_capitals:
            starts = starts[words.in_capitals[starts]]
        return words.places[starts], words.places[starts + last]
