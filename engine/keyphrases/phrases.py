"""Find the phrases of a text that could be keyphrases. This needs no knowledge base."""

import re
from collections import Counter
from dataclasses import dataclass

from kbindex.util.arrays import run_starts

from ..results.keyphrases import Offsets
from ..text.words import Words
from .units import Units

ADJECTIVE_AFTER_NOUN = frozenset(["ca", "es", "fr", "it", "pt", "ro"])


@dataclass(frozen=True, slots=True)
class Grammar:
    """Patterns over the roles of `Units`, which are in upper case where a sentence begins."""

    adjective_first: bytes
    noun_first: bytes


# The bounds cut a list with no punctuation into pieces.
NOUN_PHRASES = Grammar(
    adjective_first=rb"[Aa]a{0,8}n{1,9}|[Nn]n{0,8}",
    noun_first=rb"(?:[Aa]a?n|[Nn])n{0,8}a{0,4}(?:jn{1,4}a{0,4})?",
)


@dataclass(frozen=True, slots=True)
class Phrase:
    """All occurrences of one sequence of stems."""

    stems: str
    text: str  # the commonest wording, or the first of those
    tokens: tuple[tuple[int, int], ...]  # the range of `Words` that each occurrence covers
    offsets: Offsets


def find_phrases(words: Words) -> list[Phrase]:
    """Nouns with their adjectives, in order of first occurrence.

    Without a tagger, a phrase is a run of words between stop words and punctuation.
    """
    return match_phrases(Units.of(words), NOUN_PHRASES)


def match_phrases(units: Units, grammar: Grammar) -> list[Phrase]:
    """The phrases that fit a grammar, in order of first occurrence."""
    words, stems = units.words, units.stems
    pattern = grammar.noun_first if words.language in ADJECTIVE_AFTER_NOUN else grammar.adjective_first
    letters = units.roles.copy()
    letters[run_starts(words.sentences[units.firsts])] -= ord("a") - ord("A")
    firsts, ends = units.firsts.tolist(), units.ends.tolist()
    groups: dict[str, list[tuple[int, int]]] = {}
    for match in re.finditer(pattern, letters.tobytes()):
        first, end = match.span()
        groups.setdefault(" ".join(stems[first:end]), []).append((firsts[first], ends[end - 1]))

    starts, ends = words.starts.tolist(), words.ends.tolist()
    phrases = []
    for key, ranges in groups.items():
        offsets = tuple([(starts[first], ends[end - 1]) for first, end in ranges])
        phrases.append(Phrase(key, commonest_wording(words, offsets), tuple(ranges), offsets))
    return phrases


def commonest_wording(words: Words, offsets: Offsets) -> str:
    """How a phrase is most often written; ties go to the first, unless that is a headline's capitals."""
    if len(offsets) == 1:  # most phrases
        return words.wording(*offsets[0])
    counts = Counter([words.wording(start, end) for start, end in offsets])
    return max(counts, key=lambda text: (counts[text], not text.isupper()))
