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
    EVENT_HEAD,
    FOR,
    HEAD,
    IN,
    JUNIOR,
    OF,
    ORGANISATION_HEAD,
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
    is_who = after & WHO > 0 or (after & COMMA > 0 and marks_at(marks, spans[END, row] + 1) & WHO > 0)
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
    return PLACE if before & IN and not opening & ACRONYM and marks[end - 1] & (PROPER | RARE) else OTHER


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
