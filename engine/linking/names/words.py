"""Decide for each token whether it is a word of a name, of a date or of a title."""

from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from ..types import PERSON
from .cues import (
    AMPERSAND,
    AND,
    APOSTROPHE,
    COMMA,
    DOT,
    HEAD,
    IN,
    MAYBE_MONTH,
    MONTH,
    NO_NAME,
    OF,
    PORTFOLIO,
    RANK,
    SAYS,
    SHORT_MONTH,
    SHORTENED,
    SUFFIX,
    THE,
    TITLE,
    WEEKDAY,
)
from .evidence import (
    ACRONYM,
    APART,
    BOUND,
    CAPITAL,
    CAPITAL_NOUN,
    DATE,
    FEW_TEXTS,
    FOREIGN,
    GIVEN_NAME,
    HYPHENED,
    INSIDE,
    IS_TITLE,
    LEAD_WORD,
    LETTER,
    NAME_WORD,
    NUMBER,
    OPENER,
    OPENS_LINE,
    PROPER,
    RARE,
    SEEN_CAPITALISED,
    SEEN_LOWER,
    SEEN_PAIR,
    STOP_WORD,
    TOUCHES,
    UNCASED,
    YEAR,
    Text,
    marks_at,
)

_ANY_MONTH = MONTH | MAYBE_MONTH | SHORT_MONTH
_LEAST_ANCHORS = 3  # of a name that could as well be two, such as "Trinidad and Tobago"
_LONGEST_RUN = 8


@leaf
def mark_words(text: Text) -> None:
    marks = text.marks
    for token in range(len(marks)):
        for row in range(text.offsets[token], text.offsets[token + 1]):
            if _binds(text, token, row):
                marks[token] |= NAME_WORD
                for inner in range(token + 1, text.known_ends[row]):
                    marks[inner] |= BOUND | NAME_WORD
                break
    for token in range(len(marks)):
        if marks[token] & (WEEKDAY | _ANY_MONTH | YEAR) and not marks[token] & NAME_WORD:
            _mark_date(marks, token)
    for token in range(len(marks)):
        if marks[token] & CAPITAL and not marks[token] & DATE and _is_name_word(text, token):
            marks[token] |= NAME_WORD
    for token in range(len(marks) - 1, -1, -1):
        if marks[token] & CAPITAL and marks[token] & (TITLE | RANK | PORTFOLIO) and _is_title(text, token):
            _mark_title(marks, token)


@leaf
def following(marks: Array, token: int) -> int:
    """The marks of the next token, unless a name cannot run into it."""
    mark = marks_at(marks, token + 1)
    return 0 if mark & APART else mark


@leaf
def _binds(text: Text, first: int, row: int) -> bool:
    """Whether a name of the index is one here, too."""
    marks, end, kind = text.marks, text.known_ends[row], text.known_kinds[row]
    opening, last = marks[first], marks[end - 1]
    if end - first < 2 or (not last & (CAPITAL | NUMBER) and not (last & DOT and marks[end - 2] & LETTER)):
        return False
    is_stop_word = opening & STOP_WORD and not opening & (LETTER | ACRONYM)
    is_doubtful = opening & (THE | UNCASED) or (opening & OPENER and text.known_anchors[row] < _LEAST_ANCHORS)
    if is_stop_word and is_doubtful:
        return False
    if last & UNCASED and last & STOP_WORD and not last & LETTER:
        return False
    if (opening & (_ANY_MONTH | WEEKDAY) and last & NUMBER) or (last & YEAR and not kind):
        return False
    for token in range(first + 1, end):
        mark = marks[token]
        if mark & (APART | COMMA):
            return False
        doubtful = mark & (AND | IN) or (mark & APOSTROPHE and not marks[token - 1] & LETTER)
        if doubtful and not kind and text.known_anchors[row] < _LEAST_ANCHORS:
            return False
    return True


@leaf
def _mark_date(marks: Array, token: int) -> None:
    mark, before = marks[token], 0 if marks[token] & APART else marks[token - 1]
    day = token + 1 + (mark & SHORT_MONTH > 0 and following(marks, token) & DOT > 0)
    after = following(marks, day - 1)
    if mark & (WEEKDAY | YEAR):
        marks[token] |= DATE
        return
    if not mark & MONTH and not mark & CAPITAL:
        return
    if not mark & MONTH and not (before | after) & NUMBER:
        beside_name = before & GIVEN_NAME or (after & CAPITAL and mark & GIVEN_NAME) or before & TITLE
        if mark & SHORT_MONTH or (mark & UNCASED and not before & IN) or beside_name or after & SAYS:
            return
    first = token - (before & NUMBER > 0 and not before & NAME_WORD)
    if before & OF and marks_at(marks, token - 2) & NUMBER:
        first = token - 2
    end = day + 1 if after & NUMBER else token + 1
    if after & NUMBER and following(marks, day) & COMMA and following(marks, day + 1) & YEAR:
        end += 2
    for inner in range(first, end):
        marks[inner] |= DATE


@leaf
def _is_name_word(text: Text, token: int) -> bool:
    marks = text.marks
    mark, after = marks[token], following(marks, token)
    before = 0 if mark & APART else marks[token - 1]
    if mark & LETTER and (after & (DOT | AMPERSAND) or (before & (DOT | AMPERSAND) and mark & TOUCHES)):
        return not mark & NO_NAME or (before & (NAME_WORD | DOT) > 0 and not mark & OPENER)
    if mark & LETTER:
        return bool(before & NAME_WORD and not mark & (NO_NAME | UNCASED)) or _is_prefix(marks, token)
    if mark & NO_NAME or (
        after & INSIDE and after & APOSTROPHE and not following(marks, token + 1) & CAPITAL
    ):
        return False
    if mark & CAPITAL_NOUN:
        return bool(
            mark & (PROPER | ACRONYM) or (mark & GIVEN_NAME and after & CAPITAL) or _is_surname(before, mark)
        )
    if not mark & (OPENER | UNCASED):
        return not mark & STOP_WORD or mark & ACRONYM > 0 or _is_capitalised_stop_word(before, mark, after)
    if mark & STOP_WORD:
        return bool(mark & GIVEN_NAME and after & CAPITAL and after & (RARE | SEEN_PAIR))
    if mark & FEW_TEXTS and not after & SUFFIX and not before & (GIVEN_NAME | TITLE):
        mark &= ~RARE
    is_proper = mark & PROPER and not mark & (TITLE | RANK | PORTFOLIO | HEAD)
    if (mark | after) & SEEN_PAIR or ((mark & SEEN_CAPITALISED or is_proper) and not mark & SEEN_LOWER):
        return True
    if mark & UNCASED:
        if mark & SUFFIX:
            return before & NAME_WORD > 0
        opens = (mark & GIVEN_NAME and after & (PROPER | RARE)) or (mark & RARE and after & (SUFFIX | SAYS))
        return bool(opens or (_is_surname(before, mark) and mark & RARE) or (before & TITLE and mark & RARE))
    if (mark & SEEN_CAPITALISED and mark & PROPER) or (mark & (RARE | GIVEN_NAME) and not mark & SEEN_LOWER):
        return True
    return _opens_longer_name(text, token)


@leaf
def _is_surname(before: int, mark: int) -> bool:
    return bool(before & GIVEN_NAME and before & NAME_WORD and not mark & STOP_WORD)


@leaf
def _is_prefix(marks: Array, token: int) -> bool:
    """Whether a letter begins a name, as in O'Brien and F-16."""
    after = following(marks, token)
    if marks[token] & (UNCASED | NO_NAME):
        return False
    if after & APOSTROPHE:  # in French, L' is an article
        return following(marks, token + 1) & CAPITAL > 0 and not marks[token] & FOREIGN
    return bool(after & HYPHENED and after & (CAPITAL | NUMBER))


@leaf
def _is_capitalised_stop_word(before: int, mark: int, after: int) -> bool:
    """Such a word is a name only beside another, as in Capital One. After a mark it opens a clause."""
    if before & NAME_WORD and not before & DOT:
        return not mark & (THE | OPENS_LINE)
    return bool(after & CAPITAL and (before & STOP_WORD or mark & GIVEN_NAME) and not mark & THE)


@leaf
def _opens_longer_name(text: Text, token: int) -> bool:
    """Whether an everyday word that opens a sentence belongs with the capitalised words after it."""
    marks = text.marks
    after, end = following(marks, token), token + 1
    if marks[token] & LEAD_WORD and not after & (AMPERSAND | SUFFIX | HEAD):
        return False
    if after & AMPERSAND:
        return following(marks, end) & CAPITAL > 0
    if after & OF and marks[token] & HEAD:
        return following(marks, end) & CAPITAL > 0 and not marks[token] & SEEN_LOWER
    if not after & CAPITAL or after & (OPENS_LINE | DATE | TITLE | NO_NAME | LETTER | ACRONYM):
        return False
    if marks[token] & GIVEN_NAME:
        return True
    if following(marks, end) & BOUND:
        return False
    return not after & (PROPER | GIVEN_NAME | RARE) or after & (SUFFIX | HEAD) > 0


@leaf
def _is_title(text: Text, token: int) -> bool:
    """Tokens are judged from the right, so those after this one are already marked."""
    marks = text.marks
    mark, after = marks[token], following(marks, token)
    before = 0 if mark & APART else marks[token - 1]
    if mark & SHORTENED and after & DOT:
        after = following(marks, token + 1)
    if after & IS_TITLE and (mark & (TITLE | PORTFOLIO) or not mark & BOUND):
        return bool(mark & (TITLE | RANK) or not mark & BOUND or after & BOUND)
    end = token + 1
    while end < token + _LONGEST_RUN and following(marks, end - 1) & NAME_WORD:
        end += 1
    in_other_name = end > token + 1 and marks[end - 1] & (SUFFIX | HEAD) > 0
    for row in range(text.offsets[token], text.offsets[token + 1]):
        if text.known_ends[row] > token + 1 and not after & OF:
            kind = text.known_kinds[row]
            in_other_name |= kind > 0 and not kind & PERSON
    if mark & TITLE:
        return not in_other_name or after & (OF | GIVEN_NAME) > 0
    if not mark & RANK or in_other_name or before & GIVEN_NAME:
        return False
    if before & CAPITAL and before & (TITLE | PORTFOLIO):
        return True
    return bool(after & NAME_WORD and after & CAPITAL and not mark & BOUND)


@leaf
def _mark_title(marks: Array, token: int) -> None:
    end, after = token + 1, following(marks, token)
    if (after & DOT and marks[token] & SHORTENED) or (after & HYPHENED and after & PORTFOLIO):
        end += 1
    elif after & OF and following(marks, end) & PORTFOLIO and following(marks, end) & CAPITAL:
        end += 2
    for inner in range(token, end):
        marks[inner] = marks[inner] & ~NAME_WORD | IS_TITLE
    if following(marks, end - 1) & OF:  # France stands alone in "President of France"
        marks[end] &= ~NAME_WORD
        if following(marks, end) & THE:
            marks[end + 1] &= ~NAME_WORD
