"""The reading order of a PDF page.

Most programs draw text in the order in which it is read, and they know more of it than its layout shows.
So that order is kept, unless it goes to and fro between columns of prose, or takes them from the right.
"""

import re
import unicodedata
from itertools import pairwise
from statistics import median

from .lines import SENTENCE_END, WIDE_GAP, TextLine, rows_of

_MOST_COLUMNS = 12
_BREAK = 3.0  # ems from one baseline to the next, across all columns, that end them


def in_reading_order(lines: list[TextLine]) -> list[TextLine]:
    return _left_column_first(_untangled(lines, _MOST_COLUMNS))


def _untangled(lines: list[TextLine], columns: int) -> list[TextLine]:
    ordered: list[TextLine] = []
    done = 0
    refused: list[tuple[int, float]] = []  # the gutters of tables, and how far they reach
    for at, (one, other) in enumerate(pairwise(lines)):
        if at < done or not columns or not _side_by_side(one, other):
            continue
        low, high = min(one.right, other.right), max(one.left, other.left)
        refused = [(end, gutter) for end, gutter in refused if at < end]
        if len(refused) > _MOST_COLUMNS or any(low <= gutter <= high for _, gutter in refused):
            continue
        start, end, low, high = _along_gutter(lines, at, done, low, high)
        left = [line for line in lines[start:end] if line.right <= low]
        right = [line for line in lines[start:end] if line.right > low]
        if _are_columns(lines[start:end], low, high):
            first, second = (right, left) if _runs_leftward(left) else (left, right)
            ordered += lines[done:start] + _untangled(first, columns - 1) + _untangled(second, columns - 1)
            done = end
        else:
            refused.append((end, (low + high) / 2))
    return ordered + lines[done:]


def _side_by_side(one: TextLine, other: TextLine) -> bool:
    gap = max(other.left - one.right, one.left - other.right)
    return one.turn == other.turn and abs(one.y - other.y) < 1.2 * one.size and gap > WIDE_GAP * one.size


def _along_gutter(
    lines: list[TextLine], at: int, done: int, low: float, high: float
) -> tuple[int, int, float, float]:
    """The range of lines around `at` that leave a gutter free, and what is left of the gutter."""
    size, limits = lines[at].size, []
    top = bottom = lines[at].y
    for step, places in ((1, range(at + 2, len(lines))), (-1, range(at - 1, done - 1, -1))):
        limit = at + 1 if step > 0 else at
        for place in places:
            line = lines[place]
            if line.turn != lines[at].turn or not top - _BREAK * size < line.y < bottom + _BREAK * size:
                break
            narrowed = (max(low, line.right), high), (low, min(high, line.left))
            new_low, new_high = max(narrowed, key=lambda gutter: gutter[1] - gutter[0])
            # Columns start at one edge, so what reaches far over that edge is a heading across them.
            if new_high - new_low < WIDE_GAP * size or (new_high < high - 3 * size and abs(place - at) > 3):
                break
            low, high, limit = new_low, new_high, place
            top, bottom = min(top, line.y), max(bottom, line.y)
        limits.append(limit)
    return limits[1], limits[0] + 1, low, high


def _are_columns(lines: list[TextLine], low: float, high: float) -> bool:
    crossings = [
        at
        for at, (one, other) in enumerate(pairwise(lines))
        if (one.right <= low) != (other.right <= low) and _side_by_side(one, other)
    ]
    # Wide spaces in a few lines can fall under one another by chance.
    if len(crossings) < (2 if high - low > 2 * lines[0].size else 6):
        return False
    mixed = lines[crossings[0] :]
    left, right = (rows_of([line for line in mixed if (line.right <= low) == side]) for side in (True, False))
    if len(crossings) < min(len(left), len(right)) / 2:  # a table that is drawn cell by cell
        return False
    return all(_is_prose([_nearest(row, (low + high) / 2) for row in side]) for side in (left, right))


def _nearest(row: list[TextLine], gutter: float) -> tuple[str, float]:
    """The text and width of the cell next to the gutter. A loosely set line is in several parts."""
    row = sorted(row, key=lambda part: abs(part.left - gutter))
    cell = row[:1]
    for last, part in pairwise(row):
        if max(part.left - last.right, last.left - part.right) > 1.5 * part.size:
            break
        cell.append(part)
    cell.sort(key=lambda line: line.left)
    return " ".join(part.text for part in cell), cell[-1].right - cell[0].left


def _is_prose(cells: list[tuple[str, float]]) -> bool:
    """Prose has several words to a line, fills its lines, and lets sentences run from one to the next."""
    texts, widths = zip(*cells, strict=True)
    words = " ".join(texts).split()
    wide_characters = sum(unicodedata.east_asian_width(character) == "W" for character in "".join(words))
    if len(words) + wide_characters / 2 < 2.75 * len(texts) or median(widths) < 0.65 * max(widths):
        return False
    if sum(word[0].isalpha() and not word[0].isupper() for word in words) < 0.25 * len(words):
        return False
    ends = [bool(SENTENCE_END.search(text)) for text in texts]
    if sum(ends[:-1]) > 0.5 * (len(ends) - 1):
        return False
    runs_on = sum(text[0].islower() for text in texts[1:]) / max(len(texts) - 1, 1)
    has_sentences = any(ends) or any(". " in text or ", " in text or "。" in text for text in texts)
    if not runs_on and texts[0][0].isupper():  # like cells, unless names happen to begin the lines
        return ends[-1] or any(re.search(r"[a-z]{4}\. [A-Z]", text) for text in texts)
    return has_sentences or (runs_on >= 0.5 and texts[0][0].isupper())


def _runs_leftward(lines: list[TextLine]) -> bool:
    kinds = [unicodedata.bidirectional(line.text[len(line.text) // 2]) for line in lines]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def _left_column_first(lines: list[TextLine]) -> list[TextLine]:
    """Put a column of prose before those on its right that were drawn just before it."""
    blocks: list[list[TextLine]] = []
    for line in lines:
        last = blocks[-1][-1] if blocks else None
        if last and last.overlaps(line) and 0 < line.y - last.y < _BREAK * line.size:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    for at in range(1, len(blocks)):
        for place in range(at, max(at - _MOST_COLUMNS, 0), -1):
            if not _is_column_before(blocks[place], blocks[place - 1]):
                break
            blocks[place - 1], blocks[place] = blocks[place], blocks[place - 1]
    return [line for block in blocks for line in block]


def _is_column_before(left: list[TextLine], right: list[TextLine]) -> bool:
    return (
        min(len(left), len(right)) > 2
        and left[0].is_level_with(right[0])
        and max(line.right for line in left) < min(line.left for line in right)
        and not _runs_leftward(left)
        and all(_is_prose([(line.text, line.width) for line in block]) for block in (left, right))
    )
