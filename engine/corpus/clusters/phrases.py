"""The short phrases of some texts, and which text has which."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.names.terms import NO_TERM
from kbindex.names.tokens import (
    FIRST_UPPER,
    HAS_LETTER,
    HAS_LOWER,
    IN_HEADLINE,
    INSIDE_WORD,
    LATER_UPPER,
    OPENS_SENTENCE,
    OPENS_UNIT,
    POSSESSIVE,
    tokenise,
)
from kbindex.util.arrays import Array, offsets_of

from ...similarity.blend.empty_words import EMPTY_WORDS
from ...text.document import Document
from ...text.pipeline import Pipeline
from ...text.segmentation import as_read
from ...text.terms import token_keys

LONGEST = 5  # tokens
_LONGEST_WORD, _LONGEST_ACRONYM, _LONGEST_UNIT = 30, 4, 3  # letters
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HYPHENS, _QUOTES = list("-\u2010\u2011"), list("\"'\u2019\u201d")
_PLAIN, _HYPHENED, _FIGURE, _QUOTE = range(4)
_CONTEXT = 5  # tokens on each side


class PhraseUse(NamedTuple):
    """A phrase among its neighbouring words."""

    context: str
    start: int
    end: int


class PhraseTable:
    """Runs of whole words that begin and end with a term. Those with the same stems are one phrase."""

    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        pipeline = Pipeline(index.pipeline)
        documents = [Document(index, text, pipeline) for text in texts]
        self._texts = [document.segmentation.mended for document in documents]
        self._bounds = offsets_of([len(document.tokens) for document in documents])
        self._text_of = np.arange(len(texts)).repeat(np.diff(self._bounds))
        columns = map(np.concatenate, zip(*map(_columns, documents), strict=True))
        self._starts, self._ends, self._flags, self._keys, self._rarity, hashes, marks = columns
        empty = index.terms.of_tokens(tokenise(EMPTY_WORDS.get(index.manifest.language, ""))).keys
        self._is_empty = np.isin(self._keys, empty)
        firsts, lengths, keys = self._runs(hashes, marks)
        order = keys.argsort(kind="stable")
        self._firsts = firsts[order]
        _, heads, self.uses = np.unique(keys[order], return_index=True, return_counts=True)
        self._offsets, self.lengths = np.append(heads, len(keys)), lengths[order][heads]
        pairs = np.arange(len(heads)).repeat(self.uses), self._text_of[self._firsts]
        is_new = (np.diff(pairs[0], prepend=-1) != 0) | (np.diff(pairs[1], prepend=-1) != 0)
        self.phrases, self.holders = pairs[0][is_new], pairs[1][is_new]  # side by side, sorted
        tokens = self._firsts[heads], self._firsts[heads] + self.lengths - 1
        self.rarity = np.maximum(*(self._rarity[each] for each in tokens))  # in the index's texts
        self.is_framed = self._is_empty[tokens[0]] | self._is_empty[tokens[1]]  # as by "said" or "Mr"
        self.is_empty = self._is_empty[tokens[0]] & self._is_empty[tokens[1]]

    def _runs(self, hashes: Array, marks: Array) -> tuple[Array, Array, Array]:
        """The first token, the length and the key of each use of a phrase."""
        flags, size = self._flags, len(self._flags)
        is_word = (flags & HAS_LETTER > 0) & (flags & (POSSESSIVE | INSIDE_WORD) == 0)
        is_word &= self._ends - self._starts <= _LONGEST_WORD
        is_word &= ~self._in_headings()
        is_term = is_word & (self._keys != NO_TERM)
        joins = (is_word | (flags & POSSESSIVE > 0)) & (flags & (OPENS_UNIT | OPENS_SENTENCE) == 0)
        joins &= np.diff(self._text_of, prepend=-1) == 0
        self._precedes_term = _shifted(joins & is_term, -1)
        self._precedes_term |= _shifted(marks == _QUOTE, -1) & _shifted(joins & is_term, -2)
        letters = self._ends - self._starts
        is_unit = _shifted(marks == _FIGURE, 1) & (letters <= _LONGEST_UNIT) & (flags & FIRST_UPPER == 0)
        stands_alone = (letters > 1) & ~is_unit
        stems = np.where(is_term, self._keys, hashes)
        firsts, found = np.flatnonzero(is_term & (_shifted(marks, 1) != _HYPHENED)), []
        keys = stems[firsts]
        for length in range(1, LONGEST + 1):
            lasts = firsts + length - 1
            whole = is_term[lasts] & ((length > 1) | stands_alone[lasts])
            found.append((firsts[whole], np.full(whole.sum(), length), keys[whole]))
            goes_on = (lasts + 1 < size) & joins[(lasts + 1).clip(max=size - 1)]
            firsts = firsts[goes_on]
            keys = keys[goes_on] * _MIXER + stems[firsts + length]
        firsts, lengths, keys = map(np.concatenate, zip(*found, strict=True))
        return firsts, lengths, keys

    def _in_headings(self) -> Array:
        """A mask of the few capitals that run into a sentence, as a dateline or an abstract's RESULTS do."""
        flags, texts = self._flags, self._text_of
        is_upper = flags & (FIRST_UPPER | LATER_UPPER | HAS_LOWER) == FIRST_UPPER | LATER_UPPER
        is_lower = np.append(flags & (FIRST_UPPER | HAS_LOWER) == HAS_LOWER, False)
        has_lower = np.bincount(texts, is_lower[:-1]) > 0
        found = np.zeros(len(flags), np.bool_)
        for first in np.flatnonzero(is_upper & (flags & OPENS_SENTENCE > 0) & has_lower[texts]).tolist():
            end, last = first + 1, self._bounds[texts[first] + 1]
            while end < last and is_upper[end] and not flags[end] & OPENS_SENTENCE:
                end += 1
            # An acronym is shorter, or the sentence goes on from it.
            is_long = (self._ends[first:end] - self._starts[first:end]).max() > _LONGEST_ACRONYM
            found[first:end] = is_long and end - first < LONGEST and not is_lower[end]
        return found

    def share_at_end(self, phrase: int, texts: range) -> float:
        """The share of a phrase's uses that come before punctuation or a stop word."""
        return 1 - float(self._precedes_term[self.firsts(phrase, texts) + self.lengths[phrase] - 1].mean())

    def holding(self, phrase: int) -> Array:
        return np.asarray(self.holders[slice(*self.phrases.searchsorted([phrase, phrase + 1]))])

    def stems(self, phrase: int) -> list[int]:
        """The term key of each word, which is `NO_TERM` for a stop word."""
        first = self._firsts[self._offsets[phrase]]
        return list(self._keys[first : first + self.lengths[phrase]].tolist())

    def firsts(self, phrase: int, texts: range) -> Array:
        """The first token of each use of a phrase in some of the texts."""
        firsts = self._firsts[self._offsets[phrase] : self._offsets[phrase + 1]]
        return np.asarray(firsts[slice(*firsts.searchsorted(self._bounds[[texts.start, texts.stop]]))])

    def wording(self, phrase: int, texts: range, examples: int) -> tuple[str, list[PhraseUse]]:
        """The commonest spelling, and some uses. Capitals of a sentence or headline count less."""
        firsts, length = self.firsts(phrase, texts), int(self.lengths[phrase])
        firsts = firsts[:: len(firsts) // 40 + 1].tolist()
        spellings = [self._written(first, first + length) for first in firsts]
        votes: Counter[str] = Counter()
        for first, spelling in zip(firsts, spellings, strict=True):
            flags = self._flags[first]
            is_forced = flags & FIRST_UPPER and flags & (OPENS_SENTENCE | IN_HEADLINE)
            votes[spelling] += (4 if flags & HAS_LOWER else 3) * (1 if is_forced else 10)
        best = votes.most_common(1)[0][0]
        if best.islower() and 3 * votes[f"{best}s"] >= votes[best]:  # a plural suits a group
            best += "s"
        chosen = [first for first, spelling in zip(firsts, spellings, strict=True) if spelling == best]
        return best, [self._use(first, length) for first in chosen[:: -(-len(chosen) // examples)]]

    def _written(self, first: int, end: int) -> str:
        return as_read(self._texts[self._text_of[first]][self._starts[first] : self._ends[end - 1]])

    def _use(self, first: int, length: int) -> PhraseUse:
        low, high = self._bounds[self._text_of[first] :][:2]
        opening, end = max(first - _CONTEXT, low), first + length
        stop = len(self._written(opening, end))
        context = self._written(opening, min(end + _CONTEXT, high))
        return PhraseUse(context, stop - len(self._written(first, end)), stop)


def _shifted(values: Array, by: int) -> Array:
    """Each token gets the value of the one so many places before it, or zero."""
    return np.pad(values, abs(by))[abs(by) - by :][: len(values)]


def _marks(text: str, ends: Array) -> Array:
    """What kind each token is, by its last character and the two after it."""
    characters = np.frombuffer(f"{text}  ".encode("utf-32-le", "surrogatepass"), "<U1")
    last = characters[ends - 1]
    is_hyphened = np.isin(characters[ends], _HYPHENS) & np.strings.isalpha(characters[ends + 1])
    kinds = [is_hyphened, np.strings.isdigit(last), np.isin(last, _QUOTES)]
    return np.select(kinds, [_HYPHENED, _FIGURE, _QUOTE], _PLAIN)


def _columns(document: Document) -> tuple[Array, ...]:
    tokens, terms = document.tokens, document.terms
    rarity = np.append(terms.rarity, 0)[terms.of_token]
    marks = _marks(document.text, tokens.ends)
    return tokens.starts, tokens.ends, tokens.flags, token_keys(terms), rarity, tokens.hashes, marks
