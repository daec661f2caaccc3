"""Guess the type of each name, and join short forms to the full names that they stand for."""

import numpy as np

from kbindex.names.tokens import extend_hash
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ..types import ORGANISATION, PERSON, PLACE, WORK
from .boundaries import BARE_END, CORE_END, CORE_FIRST, END, FIRST, LONGEST_NAME
from .cues import (
    AMPERSAND,
    BRACKET,
    COMMA,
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
    SAYS,
    SUFFIX,
    THE,
    WHO,
    WORK_HEAD,
)
from .evidence import (
    ACRONYM,
    CAPITAL,
    GIVEN_NAME,
    HYPHENED,
    LETTER,
    NATIONALITY,
    NUMBER,
    PROPER,
    RARE,
    STOP_WORD,
    Text,
    known_kind,
    known_row,
    marks_at,
)

OTHER = 0
_INITIALS = np.uint64(1)  # the seed of the key of a person's first initial and surname
_FNV_START, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # as for `Tokens.hashes`


@kernel
def find_groups(text: Text, spans: Array) -> tuple[Array, Array]:
    """The type of each name, and the row of its full form."""
    count = spans.shape[1]
    types, groups = np.zeros(count, np.int64), np.arange(count)
    whole, short = {np.uint64(0): 0}, {np.uint64(0): 0}  # rows, by the keys of their words and short forms
    keys = np.empty(2 * LONGEST_NAME + 4, np.uint64)
    for row in range(count):
        types[row] = _type_of(text, spans, row)
        key = _key(text, spans[CORE_FIRST, row], spans[CORE_END, row])
        if key not in whole:
            whole[key] = row
        same = whole[key]
        if spans[CORE_END, row] - spans[CORE_FIRST, row] > 1:
            groups[row] = same
            types[same] = types[same] or types[row]
    # The first sweep lets a headline stand for a name that follows. In the second, the latest name wins.
    for joining in (False, True):
        for step in range(count):
            row = step if joining else count - 1 - step
            if joining and groups[row] == row:
                key = _key(text, spans[CORE_FIRST, row], spans[CORE_END, row])
                if key not in short and types[row] == PERSON:
                    key = _initials_key(text, spans[CORE_FIRST, row], spans[CORE_END, row], True)
                if key in short and _may_stand_for(text, spans, types, row, short[key]):
                    groups[row] = short[key]
                    continue
            full = groups[row]
            for at in range(_short_forms(text, spans, row, types[full], keys)):
                short[keys[at]] = full
    for row in range(count):
        for _ in range(LONGEST_NAME):  # each step leads to a longer name
            groups[row] = groups[groups[row]]
        if groups[row] != row and types[groups[row]] == OTHER:
            types[groups[row]] = _type_by_short_form(text, spans, types, row)
    for row in range(count):
        same = whole[_key(text, spans[CORE_FIRST, row], spans[CORE_END, row])]
        types[same] = types[same] or types[row]
    for row in range(count):
        same = whole[_key(text, spans[CORE_FIRST, row], spans[CORE_END, row])]
        types[row] = types[groups[row]] or types[same] * (groups[row] == row)
    return types, groups


@leaf
def _type_by_short_form(text: Text, spans: Array, types: Array, row: int) -> int:
    mark = text.marks[spans[CORE_FIRST, row]]
    return int(types[row] or (ORGANISATION if mark & ACRONYM else PERSON * (mark & (PROPER | RARE) > 0)))


@leaf
def _type_of(text: Text, spans: Array, row: int) -> int:
    marks, first, end = text.marks, spans[CORE_FIRST, row], spans[CORE_END, row]
    if end < spans[BARE_END, row]:
        return ORGANISATION
    if spans[FIRST, row] < first:
        return PERSON
    opening, before = marks[first], marks_at(marks, first - 1)
    kind = known_kind(text, first, end)
    if kind and not (end - first == 1 and opening & NATIONALITY):
        return int(kind & -kind)
    head, every, some = marks[end - 1], -1, 0
    for token in range(end - 1, first - 1, -1):
        if marks[token] & (OF | FOR) and token > first:
            head = marks[token - 1]
        some |= marks[token]
        every &= marks[token]
    after = marks_at(marks, spans[END, row])
    is_who = after & WHO or (after & COMMA and marks_at(marks, spans[END, row] + 1) & WHO)
    if end - first == 1:
        if opening & (NATIONALITY | HEAD):
            return OTHER
        if opening & GIVEN_NAME or is_who:
            return PERSON
        return PLACE if before & IN and not opening & ACRONYM else OTHER
    if head & ORGANISATION_HEAD or some & AMPERSAND:
        return ORGANISATION
    if head & PLACE_HEAD:
        return PLACE
    if head & WORK_HEAD or some & NUMBER:
        return WORK
    if head & EVENT_HEAD or some & (OF | FOR):
        return OTHER
    if opening & PLACE_OPENER:
        return PLACE
    has_initial = some & LETTER and not (opening & marks[end - 2] & LETTER and not head & CAPITAL)
    if (opening & GIVEN_NAME or some & (JUNIOR | COMMA) or is_who or has_initial) and not before & THE:
        return PERSON
    if before & IN:
        return PLACE
    if before & THE or some & (ACRONYM | NATIONALITY):
        return OTHER
    speaks = (before | after) & SAYS or some & PARTICLE or (opening & RARE and head & (RARE | PROPER))
    return PERSON if speaks and head & (RARE | PROPER | HYPHENED) else OTHER


@leaf
def _key(text: Text, first: int, end: int) -> np.uint64:
    """For one word, its hash, which the initials of a name can be compared with."""
    key = text.hashes[first]
    for token in range(first + 1, end):
        key = extend_hash(key, text.hashes[token])
    return np.uint64(key)


@leaf
def _initials_key(text: Text, first: int, end: int, is_short: bool) -> np.uint64:
    """One key for "John Smith", "J. Smith", "Smith, John" and "Smith J"."""
    marks, given, surname = text.marks, first, end - 1
    if is_short and end - first > 1 and (marks[first + 1] & COMMA or marks[end - 1] & LETTER):
        given, surname = first + 1 + (marks[first + 1] & COMMA > 0), first
    return extend_hash(extend_hash(_INITIALS, np.uint64(text.initials[given])), text.hashes[surname])


@leaf
def _is_inverted_or_initialled(marks: Array, first: int, end: int) -> bool:
    return bool(end - first > 1 and ((marks[first] | marks[end - 1]) & LETTER or marks[first + 1] & COMMA))


@leaf
def _short_forms(text: Text, spans: Array, row: int, kind: int, keys: Array) -> int:
    """Write the keys of what may stand for a name, and give their number."""
    marks, first, end = text.marks, spans[CORE_FIRST, row], spans[CORE_END, row]
    count, bare_end = 0, spans[BARE_END, row]
    if bare_end - first < 2:
        return 0
    if kind == PERSON or (kind == OTHER and end - first == 2 and known_row(text, first, end) < 0):
        while end - first > 2 and marks[end - 1] & (JUNIOR | COMMA):
            end -= 1
        for start in range(first + 1, end):
            if kind == PERSON or (not marks[start] & HEAD and not marks[first] & NATIONALITY):
                keys[count] = _key(text, start, end)
                count += 1
        if kind == PERSON and not marks[first] & LETTER:
            keys[count], keys[count + 1] = text.hashes[first], _initials_key(text, first, end, False)
            return count + 1 + (not _is_inverted_or_initialled(marks, first, end))
    if kind == ORGANISATION or kind == WORK:
        for stop in range(first + 1, end + (end < bare_end)):
            is_distinct = stop - first > 1 or marks[first] & (PROPER | RARE | ACRONYM) or end < bare_end
            if (
                is_distinct
                and not marks[stop - 1] & NATIONALITY
                and (kind == ORGANISATION or stop > first + 1)
            ):
                keys[count] = _key(text, first, stop)
                count += 1
    if kind == WORK:
        for start in range(first + 1, end - 1):
            keys[count] = _key(text, start, end)
            count += 1
    acronym, letters = _FNV_START, 0
    for token in range(first, bare_end):
        if marks[token] & CAPITAL and not marks[token] & STOP_WORD:
            acronym, letters = (acronym ^ np.uint64(text.initials[token])) * _FNV_PRIME, letters + 1
            if letters > 1 and token >= end - 1 and count < len(keys) - 1:
                keys[count] = acronym
                count += 1
    if _is_defined(text, spans, row):
        keys[count] = text.hashes[spans[END, row] + 1]
        count += 1
    return count


@leaf
def _is_defined(text: Text, spans: Array, row: int) -> bool:
    """Whether an acronym with the same first letter follows in brackets."""
    marks, end = text.marks, spans[END, row]
    if not marks_at(marks, end) & BRACKET or not marks_at(marks, end + 1) & ACRONYM:
        return False
    is_alone = not marks_at(marks, end + 2) & (CAPITAL | NUMBER)
    return bool(is_alone and text.initials[end + 1] == text.initials[spans[CORE_FIRST, row]])


@leaf
def _may_stand_for(text: Text, spans: Array, types: Array, row: int, full: int) -> bool:
    marks, first, end = text.marks, spans[CORE_FIRST, row], spans[CORE_END, row]
    full_first, size = spans[CORE_FIRST, full], spans[BARE_END, row] - first
    mark, before, after = marks[first], marks_at(marks, first - 1), marks_at(marks, spans[END, row])
    if full == row:
        return False
    if types[full] == PERSON and types[row] == PERSON and _is_inverted_or_initialled(marks, first, end):
        return not _is_inverted_or_initialled(marks, full_first, spans[CORE_END, full])
    if size >= spans[BARE_END, full] - full_first:
        return False
    if end - first > 1:
        is_part = text.hashes[first] == text.hashes[full_first]
        for token in range(full_first + 1, spans[CORE_END, full]):
            is_part |= text.hashes[first] == text.hashes[token]
        return bool(
            is_part
            and (types[row] == types[full] or (not known_kind(text, first, end) and types[row] != PLACE))
        )
    is_word = False
    for token in range(full_first, spans[CORE_END, full]):
        is_word |= text.hashes[first] == text.hashes[token]
    if not is_word:  # so its letters are the initials
        row_known = known_row(text, first, end)
        is_country = row_known >= 0 and text.known_kinds[row_known] & PLACE > 0 and types[full] != PLACE
        return mark & ACRONYM > 0 and not is_country
    if spans[FIRST, row] < first:
        return bool(types[full] == PERSON or types[full] == OTHER)
    if types[full] == PERSON:
        return not (types[row] == PLACE and before & IN) and not (before & THE and mark & NATIONALITY)
    if types[row] == PLACE or mark & NATIONALITY:
        return bool((after & SAYS and not before & IN) or marks[spans[BARE_END, row] - 1] & SUFFIX)
    # A word that names something by itself, as Sony does, is not short for Sony Music Entertainment.
    same_core = spans[CORE_END, full] - full_first == 1
    return bool(same_core or not known_kind(text, first, end) & (ORGANISATION | WORK))
