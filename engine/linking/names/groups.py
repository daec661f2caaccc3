"""Join short forms to the full names that they stand for."""

import numpy as np

from kbindex.names.tokens import FNV_PRIME, FNV_START, extend_hash
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ..types import ORGANISATION, PERSON, PLACE, WORK
from .boundaries import BARE_END, CORE_END, CORE_FIRST, END, FIRST, LONGEST_NAME
from .cues import (
    BRACKET,
    COMMA,
    HEAD,
    IN,
    JUNIOR,
    SAYS,
    SUFFIX,
    THE,
)
from .evidence import (
    ACRONYM,
    CAPITAL,
    GIVEN_NAME,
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
from .guessing import OTHER, guess_type, is_impersonal, is_surely_personal, is_vague

_INITIALS = np.uint64(1)  # the seed of the key of a person's first initial and surname


@kernel
def find_groups(text: Text, spans: Array) -> tuple[Array, Array, Array]:
    """The type of each name, the row of its full form, and whether that form is vague."""
    count = spans.shape[1]
    types, groups, vague = np.zeros(count, np.int64), np.arange(count), np.zeros(count, np.bool_)
    earliest, repeats = {np.uint64(0): 0}, np.arange(count)  # rows with the same core
    for row in range(count):
        first, end = spans[CORE_FIRST, row], spans[CORE_END, row]
        key = _key(text, first, end)
        if key not in earliest:
            earliest[key] = row
        types[row], repeats[row] = guess_type(text, spans, row), earliest[key]
    is_thing = _find_things(text, spans, repeats)
    for row in range(count):
        first = spans[CORE_FIRST, row]
        if spans[CORE_END, row] - first > 1:
            word = text.hashes[first]
            if word in earliest and spans[CORE_END, earliest[word]] < spans[BARE_END, earliest[word]]:
                is_thing[row] |= not text.marks[first] & GIVEN_NAME  # it opens with a company of this text
            if is_thing[row] and types[row] == PERSON:
                types[row] = OTHER
            groups[row] = repeats[row]
            types[groups[row]] = types[groups[row]] or types[row]
    _join_short_forms(text, spans, types, groups)
    for row in range(count):
        for _ in range(LONGEST_NAME):  # each step leads to a fuller name
            groups[row] = groups[groups[row]]
        if groups[row] != row and types[groups[row]] == OTHER:
            is_short = repeats[row] != groups[row]
            kind = _type_by_short_form(text, spans, types, row) if is_short else types[row]
            if kind != PERSON or not is_thing[groups[row]] or spans[FIRST, row] < spans[CORE_FIRST, row]:
                types[groups[row]] = kind
        elif groups[row] == row:
            types[repeats[row]] = types[repeats[row]] or types[row]
    for row in range(count):
        full = groups[row]
        types[row], vague[row] = types[full] or types[repeats[full]], is_vague(text, spans, full)
    return types, groups, vague


@kernel
def _find_things(text: Text, spans: Array, repeats: Array) -> Array:
    """The names of which some use speaks against a person, and none bears one out."""
    against, sure = np.zeros(len(repeats), np.bool_), np.zeros(len(repeats), np.bool_)
    for row in range(len(repeats)):
        against[repeats[row]] |= is_impersonal(text, spans, row)
        sure[repeats[row]] |= is_surely_personal(text, spans, row)
    for row in range(len(repeats)):
        against[row] = against[repeats[row]] and not sure[repeats[row]]
    return against


@kernel
def _join_short_forms(text: Text, spans: Array, types: Array, groups: Array) -> None:
    """The first sweep lets a headline stand for a name that follows. In the second, the latest name wins."""
    count, short, keys = len(groups), {np.uint64(0): 0}, np.empty(3 * LONGEST_NAME, np.uint64)
    for step in range(-count, count):
        row = step if step >= 0 else -1 - step
        first, end = spans[CORE_FIRST, row], spans[CORE_END, row]
        if step >= 0 and groups[row] == row:
            key = _key(text, first, end)
            if types[row] == PERSON and _is_inverted_or_initialled(text.marks, first, end):
                key = _initials_key(text, first, end, True)
            if key in short and _may_stand_for(text, spans, types, row, short[key]):
                groups[row] = short[key]
                continue
        full = groups[row]
        if spans[BARE_END, row] - first > 1 and groups[full] == full:
            for at in range(_acronyms(text, spans, row, keys, _parts(text, spans, row, types[full], keys))):
                short[keys[at]] = full


@leaf
def _type_by_short_form(text: Text, spans: Array, types: Array, row: int) -> int:
    mark = text.marks[spans[CORE_FIRST, row]]
    return int(types[row] or (ORGANISATION if mark & ACRONYM else PERSON * (mark & (PROPER | RARE) > 0)))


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
def _parts(text: Text, spans: Array, row: int, kind: int, keys: Array) -> int:
    """Write the keys of the parts that may stand for a name, and give their number."""
    marks, first, end = text.marks, spans[CORE_FIRST, row], spans[CORE_END, row]
    count, has_suffix = 0, end < spans[BARE_END, row]
    while end - first > 2 and marks[end - 1] & (JUNIOR | COMMA):
        end -= 1
    may_be_person = kind == OTHER and end - first == 2 and not marks[first] & NATIONALITY
    may_be_person &= not marks[end - 1] & HEAD and not marks_at(marks, first - 1) & THE
    if kind & (PERSON | WORK) or may_be_person:
        for start in range(first + 1, end - (kind == WORK)):
            keys[count] = _key(text, start, end)
            count += 1
    if kind == PERSON and not marks[first] & LETTER:
        keys[count], keys[count + 1] = text.hashes[first], _initials_key(text, first, end, False)
        return count + 1 + (not _is_inverted_or_initialled(marks, first, end))
    if kind & (ORGANISATION | WORK):
        for stop in range(first + 1 + (kind == WORK), end + has_suffix):
            is_distinct = stop - first > 1 or marks[first] & (PROPER | RARE | ACRONYM) or has_suffix
            if is_distinct and not marks[stop - 1] & NATIONALITY:
                keys[count] = _key(text, first, stop)
                count += 1
    return count


@leaf
def _acronyms(text: Text, spans: Array, row: int, keys: Array, count: int) -> int:
    """Add to `count` keys those of a name's initials, with and without its suffix."""
    marks, first, end, bare_end = (
        text.marks,
        spans[CORE_FIRST, row],
        spans[CORE_END, row],
        spans[BARE_END, row],
    )
    acronym, letters = FNV_START, 0
    for token in range(first, bare_end):
        if marks[token] & CAPITAL and not marks[token] & STOP_WORD:
            acronym, letters = (acronym ^ np.uint64(text.initials[token])) * FNV_PRIME, letters + 1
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
        is_doubtful = is_country or types[full] == PERSON
        return mark & ACRONYM > 0 and (not is_doubtful or _is_defined(text, spans, full))
    if spans[FIRST, row] < first:
        return bool(types[full] == PERSON or types[full] == OTHER)
    if types[full] == PERSON:
        return not (types[row] == PLACE and before & IN) and not (before & THE and mark & NATIONALITY)
    if types[row] == PLACE or mark & NATIONALITY:
        return bool((after & SAYS and not before & IN) or marks[spans[BARE_END, row] - 1] & SUFFIX)
    # A word that names something by itself, as Sony does, is not short for Sony Music Entertainment.
    same_core = spans[CORE_END, full] - full_first == 1
    return bool(same_core or not known_kind(text, first, end) & (ORGANISATION | WORK))
