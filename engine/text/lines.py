"""Which line ends mean something, as those of headings, list items and table rows do, and which only wrap."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

NARROWEST_WRAP, WIDEST_WRAP = 20, 160  # characters
SHORT = 0.7  # of the width of its neighbours: such a line had room for the next word
LONGEST_ITEM = 5  # words, in a list without bullets

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]*(?:\r\n|[\n\r\v\f\x85\u2028\u2029]|\Z)")
_EMPTY_LINES = re.compile(r"\n(?:[^\S\n]*\n){2,}")
_BULLET = re.compile(r"[-*+–—]\s|[•◦▪‣●■·]|#{1,6}\s")
_NUMBER = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2}){0,3}|[a-z]|[ivx]{2,4})[.)]\s")
_FIELD = re.compile(r"[A-Z][\w-]{1,20}(?: \w{1,20})?:\s")  # as in the head of a mail
_RULE = re.compile(r"[-=_*~#+|: ]{2,}")
_CELL = re.compile(r"\t|\||\w {3,}\w")
_STOP = re.compile(r"[.!?,;。，、](?!\w)|[。，、]")
_WORD = re.compile(r"[^\W\d_][\w'’]*")


class Line(NamedTuple):
    """A line without the white space around it."""

    start: int
    end: int
    text: str
    opens: bool  # as against continuing the line before
    is_headline: bool


def lines_of(text: str) -> Iterator[Line]:
    """The lines that are not blank."""
    for paragraph in _paragraphs(text):
        texts = [line for _, line in paragraph]
        opens = _openings(texts)
        for at, (start, line) in enumerate(paragraph):
            stands_alone = opens[at] and opens[at + 1]
            is_headline = _in_capitals(line) or (stands_alone and _in_title_case(line))
            yield Line(start, start + len(line), line, opens[at], is_headline)


def reflowed(text: str) -> str:
    """The text at the same length, without the line breaks that only wrap it."""
    characters = list(text)
    for before, line in pairwise(lines_of(text)):
        if not line.opens:
            characters[before.end : line.start] = " " * (line.start - before.end)
    return _EMPTY_LINES.sub(lambda gap: "\n\n".ljust(len(gap[0])), "".join(characters))


def _paragraphs(text: str) -> Iterator[list[tuple[int, str]]]:
    paragraph = []
    for match in _LINE.finditer(text):
        whole = match[0]
        if line := whole.strip():
            paragraph.append((match.end() - len(whole.lstrip()), line))
        if paragraph and (not line or whole[-1] == "\u2029"):
            yield paragraph
            paragraph = []


def _openings(lines: list[str]) -> list[bool]:
    """Whether each line opens something new, and then True for the paragraph's end."""
    if len(lines) == 1:
        return [True, True]
    apart = [bool(_RULE.fullmatch(line) or _CELL.search(line)) for line in lines]
    listed = _bare_items(lines)
    numbered = [bool(_NUMBER.match(line)) for line in lines]
    is_numbered_list = sum(numbered) > 1
    opens = [True]
    for at in range(1, len(lines)):
        before, line = lines[at - 1], lines[at]
        opens.append(
            apart[at - 1]
            or apart[at]
            or (listed[at] and listed[at - 1])
            or before.startswith("#")
            or bool(_BULLET.match(line))
            or (numbered[at] and (is_numbered_list or before[-1] in ".:"))
            or bool(_FIELD.match(line) and _FIELD.match(before))
            or (not line[0].islower() and _ends_early(lines, at - 1, opens[-1]))
        )
    return [*opens, True]


def _bare_items(lines: list[str]) -> list[bool]:
    """Short lines with no punctuation, three or more of them, that do not run on into a sentence."""
    listed: list[bool] = []
    for brief, group in groupby(lines, _is_brief):
        first, count = len(listed), len(list(group))
        begins = first == 0 or lines[first - 1][-1] in ".:!?"
        ends = first + count == len(lines)
        capitals = not any(line[0].islower() for line in lines[first : first + count + 1])
        is_list = (
            brief
            and count >= 3
            and ((begins and ends) or (capitals and _ragged(lines[first : first + count])))
        )
        listed += [is_list] * count
    return listed


def _ragged(lines: list[str]) -> bool:
    """Whether lines cannot have been filled by wrapping."""
    width = max(map(len, lines))
    has_room = any(len(line) + 1 + len(after.split()[0]) < width for line, after in pairwise(lines))
    return has_room or width < NARROWEST_WRAP


def _is_brief(line: str) -> bool:
    return len(line.split(None, LONGEST_ITEM)) <= LONGEST_ITEM and not _STOP.search(line)


def _ends_early(lines: list[str], at: int, opens: bool) -> bool:
    """Whether the writer ended a line, to judge by its length and its capitals."""
    line, following = lines[at], lines[at + 1]
    if len(line) > WIDEST_WRAP or line[-1] == ":":
        return True
    if opens and _in_capitals(line) and not following.isupper():
        return True
    if line[0].islower() and not opens:  # quoting a wrapped mail leaves such stubs in mid-sentence
        return False
    width = max(map(len, lines[max(at - 1, 0) : at + 3]))
    needed = len(line) + 1 + len(following.split(None, 1)[0])
    return needed < (width if opens and _in_title_case(line) else SHORT * width)


def _in_capitals(line: str) -> bool:
    """One or two words in capitals may as well be acronyms."""
    return line.isupper() and len(_WORD.findall(line)) >= 3 and not _is_enumeration(line)


def _in_title_case(line: str) -> bool:
    """Fewer than four capitalised words may as well be a name."""
    if len(line) > WIDEST_WRAP or line[-1] in ".," or _is_enumeration(line):
        return False
    words = _WORD.findall(line)
    lower = [word for word in words if word.islower()]
    return len(words) - len(lower) >= max(4, len(lower)) and all(len(word) <= 4 for word in lower)


def _is_enumeration(line: str) -> bool:
    return 3 * line.count(",") > line.count(" ") or bool(_CELL.search(line))
