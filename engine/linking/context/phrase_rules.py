"""What the tokens of a match say about it: its case, and whether it can be a link at all."""

from typing import NamedTuple

import numpy as np

from kbindex.names.flags import Shape
from kbindex.names.tokens import (
    FIRST_UPPER,
    HAS_LETTER,
    HAS_LOWER,
    IN_HEADLINE,
    LATER_UPPER,
    OPENS_SENTENCE,
    POSSESSIVE,
)
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ..names import JoinedNames
from ..spans import MatchColumns
from .cues import BRACKET, SEEN_CAPITALISED, SEEN_IN_LOWER_CASE, TITLE

# A phrase's case is its `Shape`, or this where its capitals say nothing.
UNCASED = len(Shape)
LOWER, INITIAL, MIXED, UPPER = map(int, Shape)


class TokenColumns(NamedTuple):
    starts: Array
    ends: Array
    flags: Array
    hashes: Array
    terms: Array  # negative for a stop word or a mark
    cues: Array
    initials: Array  # folded code points


class NameColumns(NamedTuple):
    """`JoinedNames` in a form that a kernel can take. The rules get the last two for one text only."""

    core_firsts: Array
    core_ends: Array
    suffix_ends: Array  # the end of the core where there is no suffix
    titled: Array
    groups: Array
    of_token: Array  # the name in whose core each token is, or -1
    unlinkable: Array  # for each token, whether it is in a date, a title, a suffix or a set form


def name_columns(joined: JoinedNames) -> NameColumns:
    names = joined.names
    unlinkable = names.is_date | names.is_title | names.is_formula
    firsts, ends = names.core_firsts, names.core_ends
    of_token = _mark_names(joined.text_firsts, names.first_tokens, names.end_tokens, firsts, ends, unlinkable)
    titled = names.first_tokens < firsts
    return NameColumns(firsts, ends, names.bare_ends, titled, names.groups, of_token, unlinkable)


@kernel
def _mark_names(
    text_firsts: Array, firsts: Array, ends: Array, core_firsts: Array, core_ends: Array, unlinkable: Array
) -> Array:
    of_token = np.full(len(unlinkable), -1)
    for name in range(len(firsts)):
        for token in range(firsts[name], ends[name]):
            if core_firsts[name] <= token < core_ends[name]:
                of_token[text_firsts[name] + token] = name
            else:
                unlinkable[text_firsts[name] + token] = True
    return of_token


@kernel
def in_one_text(tokens: TokenColumns, names: NameColumns, own: slice) -> tuple[TokenColumns, NameColumns]:
    """The columns of the text that has the tokens `own`."""
    starts, ends, flags, hashes, terms, cues, initials = tokens
    core_firsts, core_ends, suffix_ends, titled, groups, of_token, unlinkable = names
    return (
        TokenColumns(starts[own], ends[own], flags[own], hashes[own], terms[own], cues[own], initials[own]),
        NameColumns(core_firsts, core_ends, suffix_ends, titled, groups, of_token[own], unlinkable[own]),
    )


@leaf
def tokens_under(tokens: TokenColumns, first: int, start: int, stop: int) -> tuple[int, int]:
    """The first token of a span, which is sought from `first` on, and the end of its tokens."""
    while first < len(tokens.ends) - 1 and tokens.ends[first] <= start:
        first += 1
    end = first + 1
    while end < len(tokens.starts) and tokens.starts[end] < stop:
        end += 1
    return first, end


@leaf
def case_of(tokens: TokenColumns, first: int, end: int, shape: int) -> int:
    """Capitals say nothing in a headline or where a sentence opens, unless the text has them elsewhere."""
    flags = tokens.flags
    if shape == LOWER or not (
        flags[first] & IN_HEADLINE or (shape == INITIAL and flags[first] & OPENS_SENTENCE)
    ):
        return shape
    if shape == UPPER:
        for token in range(max(first - 2, 0), min(end + 2, len(flags))):
            if flags[token] & IN_HEADLINE and flags[token] & HAS_LOWER:
                return UPPER
    for token in (first, end - 1):
        if tokens.cues[token] & (SEEN_CAPITALISED | SEEN_IN_LOWER_CASE) != SEEN_CAPITALISED:
            return UNCASED
    return INITIAL if end == first + 1 else MIXED


@leaf
def is_piece(names: NameColumns, first: int, end: int) -> bool:
    """Whether the tokens hold only part of a name, or nothing but a date, a title or a suffix."""
    left, right = names.of_token[first], names.of_token[end - 1]
    if (left >= 0 and names.core_firsts[left] < first) or (right >= 0 and names.core_ends[right] > end):
        return True
    unlinkable = True
    for token in range(first, end):
        unlinkable &= names.unlinkable[token]
    return unlinkable


@leaf
def name_within(names: NameColumns, first: int, end: int) -> int:
    """The one whole name that the tokens spell, with or without its title and suffix, or -1."""
    found = -1
    for token in range(first, end):
        name = names.of_token[token]
        if name >= 0 and (found not in (-1, name) or names.core_firsts[name] < first):
            return -1
        found = max(found, name)
    return found if found >= 0 and names.core_ends[found] <= end else -1


@leaf
def without_possessive(tokens: TokenColumns, first: int, end: int) -> int:
    while end > first + 1 and tokens.flags[end - 1] & POSSESSIVE:
        end -= 1
    return end


@leaf
def short_form(tokens: TokenColumns, first: int, end: int, start: int, stop: int) -> int:
    """The one word of a span that is not a title or a possessive, or -1."""
    if tokens.starts[first] != start or tokens.ends[end - 1] != stop:
        return -1
    word = without_possessive(tokens, first, end) - 1
    return word if word == first or tokens.cues[word - 1] & TITLE else -1


@leaf
def has_word(tokens: TokenColumns, first: int, end: int, case: int) -> bool:
    """Stop words alone are a name only by their capitals, as in WHO."""
    flags, terms = tokens.flags, tokens.terms
    found = False
    for token in range(first, end):
        found |= flags[token] & HAS_LETTER > 0 and (terms[token] >= 0 or MIXED <= case <= UPPER)
    return found


@leaf
def has_spare_word(matches: MatchColumns, match: int, tokens: TokenColumns, first: int, case: int) -> bool:
    """Whether a match is a stop word and then a name, as "the UN" is and "The Hague" is not."""
    names, starts, ends = matches.names, matches.starts, matches.ends
    flags, terms = tokens.flags, tokens.terms
    if terms[first] >= 0 or first + 1 == len(terms):
        return False
    before_acronym = flags[first + 1] & LATER_UPPER > 0 and case != UNCASED
    if (
        flags[first] & FIRST_UPPER
        and case != UNCASED
        and not (before_acronym and flags[first] & OPENS_SENTENCE)
    ):
        return False
    for other in range(match + 1, len(names)):
        if starts[other] > tokens.starts[first + 1]:
            break
        if names[other] >= 0 and ends[other] == ends[match] and starts[other] > starts[match]:
            return True
    return False


@leaf
def defines_acronym(tokens: TokenColumns, first: int, end: int) -> bool:
    """Whether the words are followed by a bracket and a word in capitals, with about a letter for each."""
    flags = tokens.flags
    if (
        end + 2 >= len(flags)
        or not tokens.cues[end] & BRACKET
        or tokens.initials[end + 1] != tokens.initials[first]
    ):
        return False
    words = 0
    for token in range(first, end):
        words += tokens.terms[token] >= 0
    spare = tokens.ends[end + 1] - tokens.starts[end + 1] - words
    return bool(flags[end + 1] & LATER_UPPER and not flags[end + 2] & HAS_LETTER and -1 <= spare <= 1)
