"""Find the phrases of a text that could be keyphrases. This needs no knowledge base."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kbindex.arrays import Array, run_starts

from ..results.keyphrases import Offsets
from ..text.words import Tag, Words

_HYPHENS = ("-", "\u2010", "\u2011")
# Over one letter a word: adjective, noun or other, in upper case where a sentence begins.
# The bounds cut a list with no punctuation into pieces.
_PATTERN = re.compile(rb"[Aa]a{0,8}n{1,9}|[Nn]n{0,8}")


@dataclass(frozen=True, slots=True)
class Phrase:
    """All occurrences of one sequence of stems."""

    stems: str
    text: str  # the commonest wording, or the first of those
    tokens: tuple[tuple[int, int], ...]  # the range of `Words` that each occurrence covers
    offsets: Offsets


def find_phrases(words: Words) -> list[Phrase]:
    """Adjectives followed by nouns, in order of first occurrence.

    Without a tagger, a phrase is a run of words between stop words and punctuation.
    """
    starts, ends = words.starts.tolist(), words.ends.tolist()
    tokens = [words.text[start:end] for start, end in zip(starts, ends, strict=True)]
    hyphens = _inner_hyphens(words, tokens)
    kept = (~hyphens).tolist()
    groups: dict[str, list[tuple[int, int]]] = {}
    for first, end in _occurrences(words, tokens, hyphens):
        stems = " ".join(words.stems[token] for token in range(first, end) if kept[token])
        groups.setdefault(stems, []).append((first, end))
    phrases = []
    for stems, ranges in groups.items():
        offsets = tuple((starts[first], ends[end - 1]) for first, end in ranges)
        wordings = Counter(words.text[start:end] for start, end in offsets)
        phrases.append(Phrase(stems, max(wordings, key=wordings.__getitem__), tuple(ranges), offsets))
    return phrases


def _inner_hyphens(words: Words, tokens: list[str]) -> Array:
    """A mask of the hyphens that touch a word on either side."""
    inner = np.zeros(len(tokens), np.bool_)
    touching = words.ends[:-1] == words.starts[1:]
    for at in (np.flatnonzero(touching[:-1] & touching[1:]) + 1).tolist():
        inner[at] = tokens[at] in _HYPHENS and tokens[at - 1][-1].isalnum() and tokens[at + 1][0].isalnum()
    return inner


def _occurrences(words: Words, tokens: list[str], hyphens: Array) -> Iterator[tuple[int, int]]:
    if not tokens:
        return
    firsts = np.flatnonzero(~(hyphens | np.roll(hyphens, 1)))
    lasts = np.append(firsts[1:], len(tokens)) - 1
    compound = lasts > firsts
    tags = words.tags[lasts]
    if words.tagged:
        noun = (tags == Tag.NOUN) | (tags == Tag.PROPER_NOUN)
        adjective = (tags == Tag.ADJECTIVE) | compound  # "strife-torn" ends in a verb
    else:
        noun = ((tags == Tag.UNKNOWN) & ~words.stop[lasts]) | compound
        adjective = np.zeros_like(noun)
    # Taggers call "%" and stray symbols nouns.
    is_word = np.array([token.isalpha() or any(map(str.isalnum, token)) for token in tokens])[lasts]
    letters = np.select([noun & is_word, adjective & is_word], [ord("n"), ord("a")], ord("o"))
    letters[run_starts(words.sentences[firsts])] -= ord("a") - ord("A")
    first_tokens, last_tokens = firsts.tolist(), lasts.tolist()
    for match in _PATTERN.finditer(letters.astype(np.uint8).tobytes()):
        yield first_tokens[match.start()], last_tokens[match.end() - 1] + 1
