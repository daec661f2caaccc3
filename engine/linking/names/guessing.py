"""Guess whether a name is that of a person, a place, an organisation or a work."""

from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from ..types import ORGANISATION, PERSON, PLACE, WORK
from .boundaries import BARE_END, CORE_END, CORE_FIRST, END, FIRST
from .cues import (
    AMPERSAND,
    AND,
    APOSTROPHE,
    COMMA,
    DOT,
    EVENT_HEAD,
    FOR,
    HEAD,
    IN,
    JUNIOR,
    OF,
    ORGANISATION_HEAD,
    PARTICLE,
    PLACE_HEAD,
    PLACE_OPENER,
    RANK,
    SAYS,
    THE,
    TITLE,
    WHO,
    WORK_HEAD,
)
from .evidence import (
    ACRONYM,
    CODE_LIKE,
    GIVEN_NAME,
    HYPHENED,
    LETTER,
    LETTER_S,
    NATIONALITY,
    NUMBER,
    PROPER,
    RARE,
    SEEN_LOWER,
    Text,
    known_kind,
    marks_at,
)

OTHER = 0


@leaf
def guess_type(text: Text, spans: Array, row: int) -> int:
    """By a suffix or title, then by the index, then by its words and their neighbours."""
    marks, first, end = text.marks, spans[CORE_FIRST, row], spans[CORE_END, row]
    if end < spans[BARE_END, row]:
        return ORGANISATION
    if spans[FIRST, row] < first:
        return PERSON
    opening, before, after = marks[first], marks_at(marks, first - 1), marks_at(marks, spans[END, row])
    kind = known_kind(text, first, end)
    if kind and not (end - first == 1 and opening & NATIONALITY):
        return int(kind & -kind)
    is_who = _is_who(marks, spans[END, row])
    if end - first > 1:
        kind = _type_by_head(marks, first, end)
        if kind >= 0:
            return kind
        if not before & THE and (is_who or _looks_personal(text, first, end, before, after)):
            return PERSON
    elif opening & (NATIONALITY | HEAD):
        return OTHER
    elif opening & GIVEN_NAME or is_who:
        return PERSON
    is_word = not (opening & ACRONYM or (opening | marks[end - 1]) & CODE_LIKE)
    return PLACE if before & IN and is_word and marks[end - 1] & (PROPER | RARE) else OTHER


@leaf
def is_surely_personal(text: Text, spans: Array, row: int) -> bool:
    """Whether a title, the index, a given name, an initial or a word beside it bears out a person."""
    marks, first, end = text.marks, spans[CORE_FIRST, row], spans[CORE_END, row]
    before, after = marks_at(marks, first - 1), marks_at(marks, spans[END, row])
    if spans[FIRST, row] < first or known_kind(text, first, end) & PERSON or marks[first] & GIVEN_NAME:
        return True
    for token in range(first, end - 2):
        if marks[token] & LETTER and marks[token + 1] & DOT:
            return True
    is_who = _is_who(marks, spans[END, row])
    return bool(before & (TITLE | RANK) or (not before & THE and (is_who or (before | after) & SAYS)))


@leaf
def is_impersonal(text: Text, spans: Array, row: int) -> bool:
    """Whether "the", an everyday first word or an odd spelling speaks against a person."""
    marks, first, end = text.marks, spans[CORE_FIRST, row], spans[CORE_END, row]
    for token in range(first, end):
        is_initials = token == first and marks[token] & RARE  # JK Rowling
        if marks[token] & CODE_LIKE or (
            marks[token] & ACRONYM and not marks[token] & JUNIOR and not is_initials
        ):
            return True
    return bool(
        marks_at(marks, first - 1) & THE
        or (text.is_common[first] and not marks[first] & (PROPER | LETTER | PARTICLE))
        or known_kind(text, first, first + 1) & ORGANISATION
    )


@leaf
def _is_who(marks: Array, token: int) -> bool:
    mark = marks_at(marks, token)
    return mark & WHO > 0 or (mark & COMMA > 0 and marks_at(marks, token + 1) & WHO > 0)


@leaf
def _type_by_head(marks: Array, first: int, end: int) -> int:
    """The head is the last word, or the one before "of". Gives -1 where it says nothing."""
    head, some = marks[end - 1], marks[first]
    for token in range(end - 1, first, -1):
        head = marks[token - 1] if marks[token] & (OF | FOR) else head
        some |= marks[token]
    if head & ORGANISATION_HEAD or some & AMPERSAND or (some & AND and marks[first] & (PROPER | GIVEN_NAME)):
        return ORGANISATION
    if head & PLACE_HEAD:
        return PLACE
    if head & WORK_HEAD or some & NUMBER:
        return WORK
    if head & EVENT_HEAD or some & (OF | FOR):
        return OTHER
    return PLACE if marks[first] & PLACE_OPENER else -1


@leaf
def _looks_personal(text: Text, first: int, end: int, before: int, after: int) -> bool:
    marks = text.marks
    opening, last, some = marks[first], marks[end - 1], marks[first]
    for token in range(first + 1, end):
        some |= marks[token]
        if marks[token] & LETTER_S and marks[token - 1] & APOSTROPHE:
            return False
    if opening & GIVEN_NAME or some & (JUNIOR | COMMA):
        return True
    if some & ACRONYM or opening & NATIONALITY or known_kind(text, first, min(first + 4, end)) & PLACE:
        return False
    if before & (TITLE | RANK) or (some & LETTER and last & (PROPER | RARE | GIVEN_NAME)):
        return True
    if before & IN or known_kind(text, first, first + 1) & (PLACE | ORGANISATION):
        return False
    is_unusual = opening & (PROPER | RARE) and last & (PROPER | RARE | HYPHENED)
    return bool(is_unusual or ((before | after) & SAYS and last & (PROPER | RARE)))


@leaf
def is_vague(text: Text, spans: Array, row: int) -> bool:
    """Whether a name is only a nationality, or an everyday word with a capital, such as "Government"."""
    first = spans[CORE_FIRST, row]
    mark = text.marks[first]
    if spans[BARE_END, row] - spans[FIRST, row] > 1:
        return False
    return bool(mark & (NATIONALITY | HEAD | SEEN_LOWER) or not mark & (PROPER | RARE | ACRONYM | GIVEN_NAME))
