"""Find users' labels in any inflected form, by the hashes of their words' lemmas."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import Self

import numpy as np

from ..util.arrays import Array, positions
from .flags import Shape
from .lemmas import NUMBER_ONLY, has_lemmas, lemma_of, stands_apart
from .matcher import Matches
from .tokens import FIRST_UPPER, HAS_LETTER, HAS_LOWER, OPENS_PARAGRAPH, Tokens, shapes_of, tokenise

COLUMNS = ("lemma-keys", "lemma-names", "lemma-cases")

_PREFIX = -1  # in place of a name, for the first words of a longer label
_ANY_CASE, _COMMON_NOUN, _NEEDS_CAPITAL = range(3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SENTENCE_ENDS = tokenise(". ! ? :").hashes


@dataclass(frozen=True, slots=True)
class Inflections:
    """Sorted hashes of runs of lemmas, each with the id of a label and what its letter case demands."""

    keys: Array
    names: Array
    cases: Array

    @classmethod
    def of(cls, tokens: Tokens, bounds: Array, names: Array, language: str) -> Self:
        """For labels that lie end to end in `tokens`. Those with a negative id are left out."""
        rows = np.flatnonzero((names >= 0) & (np.diff(bounds) > 0))
        if not len(rows) or not has_lemmas(language):
            return cls(np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.uint8))
        words, firsts, lengths, names = _words(tokens), bounds[rows], np.diff(bounds)[rows], names[rows]
        shapes = shapes_of(tokens.flags, firsts, firsts + lengths)
        # Where most labels are in lower case, a capital marks a proper name: Wales is no plural of "wale".
        telling = language == "de" or np.mean(shapes == Shape.LOWER) > 0.5
        cases = np.where(shapes == Shape.LOWER, _COMMON_NOUN, _NEEDS_CAPITAL if telling else _ANY_CASE)
        apart = np.array([stands_apart(words[first], language) for first in firsts.tolist()])
        live = np.flatnonzero((lengths > 1) | ~(apart | (shapes == Shape.UPPER)))

        lemmas, keys, parts = _lemma_hashes(words, language), np.zeros(len(rows), np.uint64), []
        for done in range(1, lengths.max() + 1):
            live = live[lengths[live] >= done]
            keys[live] = keys[live] * _MULTIPLIER + lemmas[firsts[live] + done - 1]
            parts.append((keys[live], np.where(lengths[live] == done, names[live], _PREFIX), live))
        keys, names, labels = map(np.concatenate, zip(*parts, strict=True))
        # Of labels with the same lemmas, the shortest is the likeliest to be the plain form.
        sizes = tokens.positions[firsts + lengths] - tokens.positions[firsts]
        order = np.lexsort((cases[labels], names, sizes[labels], names == _PREFIX, keys))
        order = order[np.unique(keys[order], return_index=True)[1]]
        return cls(keys[order], names[order].astype(np.int64), cases[labels[order]].astype(np.uint8))

    def match(self, tokens: Tokens, language: str, stop_words: Array) -> Matches:
        """Every run of tokens with the lemmas of a label, in no order. `stop_words` are hashes of tokens."""
        words = _words(tokens)
        lemmas = _lemma_hashes(words, language)
        goes_on = np.append(tokens.flags & OPENS_PARAGRAPH == 0, False)
        firsts, keys = np.arange(len(tokens)), lemmas
        parts: list[tuple[Array, Array, Array]] = []  # by the number of words
        while not parts or len(firsts):
            rows = positions(self.keys, keys)
            known = rows < len(self.keys)
            firsts, ends = firsts[known], firsts[known] + len(parts) + 1
            parts.append((firsts, ends, rows[known]))
            more = goes_on[ends]
            firsts, keys = firsts[more], keys[known][more] * _MULTIPLIER + lemmas[ends[more]]
        firsts, ends, rows = map(np.concatenate, zip(*parts, strict=True))

        is_stop = np.isin(tokens.hashes, stop_words)
        shapes, cases, alone = shapes_of(tokens.flags, firsts, ends), self.cases[rows], ends - firsts == 1
        unfit = is_stop[firsts] | ((cases == _NEEDS_CAPITAL) & (shapes == Shape.LOWER))
        if language in NUMBER_ONLY:
            unfit |= _are_names(tokens, is_stop)[firsts] & ((cases == _COMMON_NOUN) | (shapes == Shape.UPPER))
        kept = (self.names[rows] != _PREFIX) & ~(alone & unfit)
        for row in np.flatnonzero(kept & alone).tolist():
            kept[row] = not stands_apart(words[firsts[row]], language)
        found = Matches(self.names[rows], tokens.starts[firsts], tokens.ends[ends - 1], ends - firsts, shapes)
        return found.take(kept)


def _words(tokens: Tokens) -> list[str]:
    text, bounds = tokens.normalised(), tokens.positions.tolist()
    return [text[start + 1 : end] for start, end in pairwise(bounds)]


@lru_cache(1 << 17)
def _lemma_hash(word: str, language: str) -> bytes:
    return blake2b(lemma_of(word, language).encode(errors="replace"), digest_size=8).digest()


def _lemma_hashes(words: list[str], language: str) -> Array:
    return np.frombuffer(b"".join([_lemma_hash(word, language) for word in words]), np.uint64)


def _are_names(tokens: Tokens, is_stop: Array) -> Array:
    """By token, whether it has a capital that neither a sentence's start nor a headline explains."""
    flags = tokens.flags
    opens = (flags & OPENS_PARAGRAPH > 0) | np.append(True, np.isin(tokens.hashes, _SENTENCE_ENDS))[:-1]
    sentences = np.cumsum(opens)
    is_lower = (flags & (FIRST_UPPER | HAS_LETTER) == HAS_LETTER) & ~is_stop
    in_prose = np.bincount(sentences, is_lower)[sentences] > 0
    are_names: Array = (flags & FIRST_UPPER > 0) & in_prose & ~(opens & (flags & HAS_LOWER > 0))
    return are_names
