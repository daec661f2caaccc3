"""Join the words of names into runs, and split the runs that hold several names."""

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ..types import ORGANISATION, PERSON, PLACE
from .cues import (
    AMPERSAND,
    AND,
    APOSTROPHE,
    COMMA,
    DOT,
    EVENT_HEAD,
    FOR,
    HEAD,
    JUNIOR,
    OF,
    ORGANISATION_HEAD,
    PARTICLE,
    PLACE_HEAD,
    SHORTENED,
    SUFFIX,
    THE,
    UNIT,
)
from .evidence import (
    ACRONYM,
    APART,
    BOUND,
    CAMEL_CASE,
    CAPITAL,
    DATE,
    FOREIGN,
    GIVEN_NAME,
    HYPHENED,
    IS_TITLE,
    LETTER,
    LETTER_S,
    NAME_WORD,
    NATIONALITY,
    NUMBER,
    OPENER,
    OPENS_LINE,
    PROPER,
    RARE,
    SEEN_PAIR,
    SEEN_REVERSED,
    STOP_WORD,
    TOUCHES,
    UNCASED,
    Text,
    known_kind,
    known_row,
    marks_at,
)
from .words import following, mark_words

FIRST, CORE_FIRST, CORE_END, BARE_END, END = range(5)
LONGEST_NAME = 16  # tokens; a longer run is a list or a heading
_LEAST_ANCHORS = 2


@kernel
def find_spans(text: Text) -> Array:
    """A column for each name, with the rows `FIRST` to `END`. A lone letter is no name."""
    mark_words(text)
    marks = text.marks
    spans = np.empty((END + 1, len(marks)), np.int64)
    count = first = free = len(marks) * 0  # from a plain 0, Numba would compile each function twice
    while first < len(marks):
        if not marks[first] & NAME_WORD or not marks[first] & CAPITAL:
            first += 1
            continue
        end, further = first, first + 1
        while further > end:
            end, further = further, _extended(text, first, further)
        is_list = end - first > LONGEST_NAME
        while first < end and not is_list:
            cut = _first_name_end(text, first, end)
            if (
                cut - first > 2
                or not marks[first] & LETTER
                or (marks[cut - 1] & (CAPITAL | NUMBER) and cut > first + 1)
            ):
                free = _write(marks, spans, count, free, first, cut)
                count += 1
            first = cut
        first = max(end, free)
    return spans[:, :count].copy()


@leaf
def _extended(text: Text, first: int, end: int) -> int:
    """The end of a run after one more step, which is `end` where it stops."""
    marks = text.marks
    last, this = marks[end - 1], following(marks, end - 1)
    then = following(marks, end) if this else 0
    name_follows = then & NAME_WORD > 0 and then & CAPITAL > 0
    if this & NAME_WORD and this & BOUND:
        return end + 1
    if this & NAME_WORD and this & CAPITAL:
        return end + _words_join(marks, first, end)
    if this & (DOT | AMPERSAND | APOSTROPHE | COMMA):
        return _past_mark(marks, first, end)
    if this & AND and name_follows and then & SUFFIX and not last & SUFFIX:
        return end + 2  # Acme and Co
    if this & NUMBER:
        return end + _is_model_number(text, first, end)
    if this & (UNCASED | FOREIGN):
        return end
    if this & PARTICLE and not this & CAPITAL:
        if then & (PARTICLE | APOSTROPHE) and following(marks, end + 1) & NAME_WORD:
            return end + 3
        return end + 2 * name_follows
    if this & HYPHENED and last & CAPITAL and end - first == 2 and this & RARE:
        return end + 1  # Ban Ki-moon
    return _past_preposition(text, first, end)


@leaf
def _words_join(marks: Array, first: int, end: int) -> bool:
    last, this = marks[end - 1], marks[end]
    if last & SUFFIX and end - first > 1 and not this & SUFFIX:
        return False
    if last & DOT and this & OPENER and not marks[end - 2] & SHORTENED:
        return False
    if this & OPENS_LINE and not this & SEEN_PAIR and following(marks, end) & SEEN_PAIR:
        return False  # the line opens with a name that stands by itself elsewhere
    if not this & (UNCASED | FOREIGN):
        return True
    is_repeated = this & SEEN_PAIR and (not this & FOREIGN or last & RARE)
    return bool(
        is_repeated or this & (SUFFIX | TOUCHES) or last & GIVEN_NAME or (last & DOT and not this & FOREIGN)
    )


@leaf
def _past_mark(marks: Array, first: int, end: int) -> int:
    last, this, then = marks[end - 1], marks[end], following(marks, end)
    name_follows = then & NAME_WORD > 0 and then & CAPITAL > 0
    if this & DOT:
        goes_on = name_follows and (last & SHORTENED or (last & LETTER and not then & OPENER))
        return end + bool(goes_on or (last & LETTER and end - first > 1 and marks[end - 2] & (DOT | COMMA)))
    if this & AMPERSAND:
        return end + 2 * name_follows
    if this & APOSTROPHE:
        inside = this & then & TOUCHES and not then & LETTER_S and not this & FOREIGN
        return end + 2 * bool(inside and (name_follows or then & RARE))
    if name_follows and then & (SUFFIX | JUNIOR) and not following(marks, end + 1) & CAPITAL:
        return end + 2
    return end + 2 * (end - first == 1 and name_follows and _is_surname_first(marks, end + 1))


@leaf
def _past_preposition(text: Text, first: int, end: int) -> int:
    """Go on after a head word, as in "Bank of Ruritania" and "Centre for Trade and Industry"."""
    marks = text.marks
    last, this = marks[end - 1], following(marks, end - 1)
    start = end + 1 + (this & OF > 0 and following(marks, end) & THE > 0)
    then = following(marks, start - 1)
    if not then & NAME_WORD or not then & CAPITAL:
        return end
    everyday = not then & (PROPER | RARE | GIVEN_NAME | ACRONYM | LETTER)
    if this & OF and last & (ORGANISATION_HEAD | PLACE_HEAD | EVENT_HEAD) and not last & SUFFIX:
        is_complete = end - first > 1 and (last & PLACE_HEAD or known_row(text, first, end) >= 0)
        return end if (is_complete and not everyday) or then & ACRONYM else start + 1
    if this & (OF | FOR) and everyday and (last & HEAD or not last & (PROPER | RARE | SUFFIX | ACRONYM)):
        return start + 1
    if this & AND and everyday and not last & (PROPER | RARE | SUFFIX | HEAD | ACRONYM | DOT):
        return start + 1 if not following(marks, start) & BOUND and known_row(text, first, end) < 0 else end
    return end


@leaf
def _is_surname_first(marks: Array, given: int) -> bool:
    """Whether the token after a comma ends a name like "Smith, John" or "Smith, J."."""
    mark, after = marks[given], following(marks, given)
    if mark & LETTER:
        then = following(marks, given + 1)
        return bool(after & DOT and not after & BOUND and (then & LETTER or not then & NAME_WORD))
    return bool(mark & SEEN_REVERSED and not after & NAME_WORD and mark & (GIVEN_NAME | RARE))


@leaf
def _is_model_number(text: Text, first: int, at: int) -> bool:
    marks = text.marks
    last, this, after = marks[at - 1], marks[at], following(marks, at)
    if this & DATE or not last & CAPITAL or after & UNIT:
        return False
    if this & HYPHENED:
        return bool(last & (LETTER | ACRONYM) > 0)
    goes_on = (not after & (CAPITAL | STOP_WORD) and following(marks, at + 1) & NUMBER) or after & (
        NUMBER | HYPHENED
    )
    if (
        goes_on
        or last & (NATIONALITY | SUFFIX)
        or known_kind(text, first, at) & (PERSON | PLACE | ORGANISATION)
    ):
        return False
    if this & SEEN_PAIR:
        return True
    if this & UNCASED or marks[first] & GIVEN_NAME:
        return False
    # A number that counts what follows it, as in "gave Linux 15 points", is no part of the name.
    ends_phrase = after & (STOP_WORD | DOT | COMMA) or marks_at(marks, at + 1) & APART
    has_edition = after & NAME_WORD and not after & (GIVEN_NAME | PROPER | RARE)  # Windows 10 Home
    has_edition = has_edition and known_row(text, first, at) >= 0 and not last & HEAD
    return bool(ends_phrase or has_edition or last & CAMEL_CASE)


@leaf
def _first_name_end(text: Text, first: int, end: int) -> int:
    """Where the first name of a run ends: before a person, or between two names that the index has."""
    marks = text.marks
    if known_row(text, first, end) >= 0 or marks[end - 1] & SUFFIX or marks[first] & GIVEN_NAME:
        return end
    for cut in range(end - 1, first, -1):
        mark, left = marks[cut], known_row(text, first, cut)
        if not mark & CAPITAL or mark & BOUND or not marks[cut - 1] & (CAPITAL | DOT):
            continue
        right = known_row(text, cut, end)
        left_kind = text.known_kinds[left] if left >= 0 else 0
        right_kind = text.known_kinds[right] if right >= 0 else 0
        is_origin = marks[cut - 1] & NATIONALITY > 0 and (left >= 0 or cut - first == 1)
        is_origin |= left_kind & PLACE > 0 and marks[cut - 1] & (ACRONYM | DOT) > 0
        if (
            end - cut > 1 and not marks[end - 1] & HEAD and not marks[cut - 1] & (DOT | PARTICLE)
        ) or is_origin:
            if right_kind & PERSON and end - cut > 1:
                return cut
            if mark & GIVEN_NAME and end - cut > 1 and (is_origin or left_kind & (PLACE | ORGANISATION)):
                return cut
        if left < 0 or (left_kind & PERSON and cut - first == 1):
            continue
        if (
            mark & HYPHENED
            and (is_origin or left_kind & PLACE)
            and (mark & NATIONALITY or right_kind & PLACE)
        ):
            return cut
        if right < 0 or text.known_anchors[right] < _LEAST_ANCHORS:
            continue
        if is_origin or mark & ACRONYM or (end - cut > 1 and right_kind) or (cut - first > 1 and right_kind):
            return cut
    return end


@leaf
def _write(marks: Array, spans: Array, at: int, free: int, first: int, end: int) -> int:
    """Add a name with the title before it and the possessive after it, and give its end."""
    core_end = end
    while core_end - first > 1 and marks[core_end - 1] & (SUFFIX | COMMA | AMPERSAND | AND):
        core_end -= 1
    titled = first
    while titled > free and marks[titled - 1] & IS_TITLE and not marks[titled] & APART:
        titled -= 1
    spans[FIRST, at], spans[CORE_FIRST, at], spans[CORE_END, at], spans[BARE_END, at] = (
        titled,
        first,
        core_end,
        end,
    )
    if marks_at(marks, end) & APOSTROPHE and marks_at(marks, end + 1) & LETTER_S and marks[end + 1] & TOUCHES:
        end += 2
    spans[END, at] = end
    return end
