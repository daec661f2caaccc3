"""Running headers, running footers and page numbers, which are no part of a PDF's text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from .lines import TextLine, rows_of, whole_lines

_MARGIN = 0.22  # of the page's height; TeX leaves this much on paper larger than its layout
_MOST_ROWS = 3
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)|\b(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})\b(?<=[ivx])", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?:[^\W\d]+\.? )?#(?: ?(?:/|[^\W\d]{2,3}) ?\d+)?[-–—\]) ]*")
_BARE_NUMBER = re.compile(r"[-–—\[( ]*#[-–—\]) ]*|page #(?: of \d+)?", re.IGNORECASE)
# A number that stands alone in its part of the row, or that is called a page.
_MARKED_AS_PAGE = re.compile(
    r"(?:^|(?<!:)\t| [|·•–—-] )[-–—\[( ]*#(?: ?(?:/|[^\W\d]{2,3}) ?\d+)?[-–—\]) ]*(?:$|\t| [|·•–—-] )"
    r"|\b(?:p|pg|page|p[aá]g(?:ina)?|s|seite|sid[ae]|str(?:ona|ana)?|blz|стр)\.? #",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Page:
    lines: list[TextLine]
    box: tuple[float, float, float, float]  # left, bottom, right, top


def usual_size(lines: list[TextLine]) -> float:
    """The size of type that most characters have."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def without_margins(pages: list[Page]) -> list[list[TextLine]]:
    """Drop each row that stands apart at the top or bottom, and recurs or counts the pages."""
    body_size = usual_size([line for page in pages for line in page.lines])
    seen: defaultdict[tuple[str, int | None], list[tuple[int, float, list[TextLine]]]] = defaultdict(list)
    dropped: set[int] = set()
    for number, page in enumerate(pages, 1):
        for from_edge, row in _outer_rows(page):
            for pattern, offset in _patterns(row, number):
                seen[pattern, offset].append((number, from_edge, row))
                if offset == 0 and _BARE_NUMBER.fullmatch(pattern) and len(row) == 1:
                    dropped.add(id(row[0]))
    for (pattern, offset), rows in seen.items():
        size = max(part.size for part in rows[0][2])
        # Large type is a heading, such as a slide's, unless it is the same on nearly every page.
        if size > 1.25 * body_size + 0.1 and (offset is not None or len(rows) < max(3, 0.8 * len(pages))):
            continue
        # "Exercise 1" and "Exercise 2" may head one page each, so two such rows show little.
        if offset is not None and len(rows) < 3 and size > body_size + 0.1 and pattern != "#":
            continue
        # A number above the page's position, as in "Invoice 1001", is content unless it is set as a page's.
        if (
            offset is not None
            and offset > 0
            and size > body_size - 0.1
            and not _MARKED_AS_PAGE.search(pattern)
        ):
            continue
        for at, (number, from_edge, row) in enumerate(rows):
            near = rows[max(at - 2, 0) : at + 3]  # left and right pages may differ
            if any(0 < abs(number - other) <= 4 and abs(from_edge - y) < size for other, y, _ in near):
                dropped.update(map(id, row))
    # A line of the body may happen to end two pages. Unlike a footer, it stands where others have text.
    votes: Counter[int] = Counter()
    for page in pages:
        for level, drop in {(round(line.y), id(line) in dropped) for line in page.lines}:
            votes[level] += 1 if drop else -1
    bodies = [
        [line for line in page.lines if id(line) not in dropped or votes[round(line.y)] < 0] for page in pages
    ]
    return bodies if any(bodies) else [page.lines for page in pages]


def _outer_rows(page: Page) -> Iterator[tuple[float, list[TextLine]]]:
    """The rows that a gap parts from the body, each with its signed distance from the page's edge."""
    if not page.lines:
        return
    ((turn, _),) = Counter(line.turn for line in page.lines).most_common(1)
    left, bottom, right, top = page.box
    head, foot = [(-top, -bottom), (left, right), (bottom, top), (-right, -left)][turn]
    rows = rows_of(sorted((line for line in page.lines if line.turn == turn), key=lambda line: line.y))
    for edge, inward in ((head, rows[: _MOST_ROWS + 2]), (foot, rows[: -_MOST_ROWS - 3 : -1])):
        gaps = [abs(one[0].y - other[0].y) / one[0].size for one, other in pairwise(inward)]
        apart = 0 if gaps else 1
        for count, (gap, following) in enumerate(pairwise([*gaps, 0][: _MOST_ROWS + 1]), 1):
            # The rows of a table are far apart too, but evenly.
            if gap > 3.5 or gap > max(1.7, 1.2 * following):
                apart = count
                if gap > 2.5:
                    break
        for row in inward[:apart]:
            if abs(row[0].y - edge) < _MARGIN * (foot - head):
                yield row[0].y - edge, sorted(row, key=lambda line: line.left)


def _patterns(row: list[TextLine], page: int) -> set[tuple[str, int | None]]:
    """What a row would share with those of other pages: its text, and that with `#` for a number.

    The second comes with the number less the position of the page, which is constant for page numbers.
    """
    text = whole_lines(row)[0].text
    patterns: set[tuple[str, int | None]] = {(text, None)}
    for found in _NUMBER.finditer(text[:300]):
        pattern, offset = f"{text[: found.start()]}#{text[found.end() :]}", _value(found[0]) - page
        patterns.add((pattern, offset))
        cells = re.split(r"\t| [|·•] ", pattern)
        # Beside the page number may be the title of the section, which changes.
        if len(cells) <= 3 and any(map(_PAGE_NUMBER.fullmatch, cells)) and len(cells) > 1:
            patterns.add(("#" if "#" in cells else next(cell for cell in cells if "#" in cell), offset))
    return patterns


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [{"i": 1, "v": 5, "x": 10}.get(letter, 1) for letter in number.lower()]
    return sum(-value if value < following else value for value, following in pairwise([*values, 0]))
