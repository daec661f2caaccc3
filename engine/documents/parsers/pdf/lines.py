"""The glyphs of a PDF page as lines of text. Distances are in ems: multiples of the size of type."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np

from ..prose import DOWN, UP, folded, prose
from .glyphs import Glyphs

WIDE_GAP = 0.8  # no wider than the narrowest gutter between columns
CELL_GAP = 2.0  # wider than the spaces of a justified line
SENTENCE_END = re.compile(r"[.!?:。！？؟।][\"'”’»)\]」]*$")
LABEL = re.compile(r"[-–*•◦▪■●‣\uf0a7\uf0b7]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[\d+\]")  # of an item in a list

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# TeX's bitmap fonts do not name their glyphs, so a ligature comes as its place in the OT1 or T1 encoding.
_LIGATURES |= {0x0B: "ff", 0x0C: "fi", 0x0E: "ffi", 0x0F: "ffl"}
_LIGATURES |= {0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi", 0x1F: "ffl"}
_LIGATURE = re.compile(
    r"[\ufb00-\ufb06]|(?<=[^\W\d])[\v\f\x0e\x0f\x1b-\x1f]|[\v\f\x0e\x0f\x1b-\x1f](?=[a-z])"
)
_UNREADABLE = re.compile(r"[\x00-\x1f\u2028\u2029]")
_SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹⁺⁻]+")


@dataclass(slots=True)
class TextLine:
    """A line, or a part of one between wide gaps. `y` is its baseline, and grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    turn: int  # quarter turns from upright
    fonts: tuple[bytes, bytes]  # of the first glyph and the last

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def has_cells(self) -> bool:
        return "\t" in self.text

    def is_level_with(self, other: "TextLine") -> bool:
        return self.turn == other.turn and abs(self.y - other.y) < 0.6 * max(self.size, other.size)

    def overlaps(self, other: "TextLine") -> bool:
        return self.turn == other.turn and self.left < other.right and other.left < self.right


def read_lines(glyphs: Glyphs) -> list[TextLine]:
    """The lines in the order of drawing, cut wherever a gap could be a gutter."""
    count = len(glyphs.codes)
    if not count:
        return []
    # A run is glyphs on one baseline. Only its first glyph is asked for its size, and only the last glyph
    # of a word for its width, since each question to PDFium takes time.
    starts_run = glyphs.starts_line | (np.abs(np.diff(glyphs.y, prepend=0)) > 0.5)
    sizes = glyphs.sizes(np.flatnonzero(starts_run))[np.cumsum(starts_run) - 1]
    steps = np.diff(glyphs.x, prepend=0)
    advances = (np.abs(steps) / sizes)[~starts_run & ~glyphs.after_space]
    usual = np.median(advances) if len(advances) else 0
    scale = 2 * usual if usual > 2.5 else 1  # a bitmap font may state any size; a letter is about half an em
    sizes *= scale
    leaps = np.abs(steps) > WIDE_GAP * sizes
    places = np.flatnonzero(starts_run | (leaps & glyphs.after_space) | (steps < -3 * sizes))
    ends = glyphs.spans(np.append(places[1:], count) - 1)[1]
    gaps = glyphs.x[places] - np.append(0, ends[:-1])
    cuts = starts_run[places] | (gaps > WIDE_GAP * sizes[places])
    # Where the writing runs from right to left, PDFium's order within the line is kept.
    if np.count_nonzero(steps < 0) < count / 4:
        cuts |= gaps < -3 * sizes[places]
    firsts = places[cuts]
    lasts = np.append(firsts[1:], count) - 1
    lefts = np.minimum.reduceat(glyphs.x, firsts)
    rights = np.maximum(np.maximum.reduceat(glyphs.x, firsts), ends[np.append(cuts[1:], True)])

    spaces = np.flatnonzero(glyphs.after_space)
    text = np.insert(glyphs.codes, spaces, 32).tobytes().decode("utf-32-le", "surrogatepass")
    offsets = np.append(firsts + np.searchsorted(spaces, firsts), len(text)).tolist()
    texts = [text[start:end] for start, end in pairwise(offsets)]
    # A line may begin with a word in smaller type, such as code.
    sizes = np.max([glyphs.sizes(at) for at in (firsts, (firsts + lasts) // 2, lasts)], axis=0) * scale
    columns = (lefts, rights, glyphs.y[firsts], sizes, glyphs.turns[firsts])
    fonts = zip(map(glyphs.font, firsts.tolist()), map(glyphs.font, lasts.tolist()), strict=True)
    runs = map(TextLine, texts, *(column.tolist() for column in columns), fonts)

    groups: list[list[TextLine]] = []
    for run, starts_line in zip(runs, glyphs.starts_line[firsts].tolist(), strict=True):
        if groups and _continues(groups[-1][-1], run, starts_line):
            groups[-1].append(run)
        else:
            groups.append([run])
    return [line for line in map(_line_of, groups) if line.text]


def _continues(last: TextLine, run: TextLine, starts_line: bool) -> bool:
    size = max(last.size, run.size)
    if not starts_line and last.overlaps(run):  # vertical writing, or an exponent over an index
        return True
    return last.is_level_with(run) and -size < run.left - last.right <= WIDE_GAP * size


def _line_of(runs: list[TextLine]) -> TextLine:
    line = runs[0]
    if len(runs) > 1:
        largest = max(run.size for run in runs)
        drop_cap = len(line.text.strip()) == 1 and line.size > 1.8 * runs[1].size
        plain = [run for run in runs if run.size > 0.85 * largest]
        main = max(runs if drop_cap else plain, key=lambda run: len(run.text))
        text = ""
        for last, run in pairwise([line, *runs]):
            # PDFium may put a space where the size of type changes, though there is no gap.
            touches = abs(run.left - last.right) < main.size / 7 < abs(run.size - last.size)
            part = run.text.lstrip(" ") if touches else run.text
            is_raised = run.size < 0.9 * main.size and main.y - run.y > main.size / 5
            is_logo = part.isalpha() and part.isupper() and len(part) == 1  # as the A of LaTeX
            text += UP + part + DOWN if is_raised and not is_logo else part
        left, right = min(run.left for run in runs), max(run.right for run in runs)
        line = replace(main, text=text, left=left, right=right)
    line.text = _clean(line.text)
    return line


def _clean(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium counts in UTF-16
        text = _LIGATURE.sub(lambda found: _LIGATURES[ord(found[0])], text)
        text = _SUPERSCRIPT.sub(lambda found: UP + unicodedata.normalize("NFKC", found[0]) + DOWN, text)
        text = folded(prose([_UNREADABLE.sub("", text)])) + "\xad" * text.endswith("\xad")
    return text.strip()


def rows_of(parts: list[TextLine]) -> list[list[TextLine]]:
    """Group the parts that follow one another on one level."""
    rows: list[list[TextLine]] = []
    for part in parts:
        if rows and rows[-1][-1].is_level_with(part):
            rows[-1].append(part)
        else:
            rows.append([part])
    return rows


def whole_lines(parts: list[TextLine]) -> list[TextLine]:
    """Join the parts of each line again. A tab stands for a gap such as that between a table's cells."""
    rows = rows_of(parts)
    return [
        _whole_line(row, rows[max(at - 4, 0) : at] + rows[at + 1 : at + 5]) if len(row) > 1 else row[0]
        for at, row in enumerate(rows)
    ]


def _whole_line(row: list[TextLine], around: list[list[TextLine]]) -> TextLine:
    main = max(row, key=lambda part: part.width)
    left, right = min(part.left for part in row), max(part.right for part in row)
    gaps = [max(part.left - last.right, last.left - part.right) / main.size for last, part in pairwise(row)]
    # A justified line with few words has wide spaces too, but even ones, and ends where its neighbours do.
    even = max(gaps) < 1.3 or (all(" " not in part.text for part in row) and median(gaps) < 1.5 * min(gaps))
    justified = even and any(
        len(other) == 1 and abs(other[0].right - right) < main.size / 3 for other in around
    )
    edges = {round(part.left * 4) + slack for other in around for part in other[1:] for slack in (-1, 0, 1)}
    text = row[0].text
    for gap, last, part in zip(gaps, row, row[1:], strict=False):
        is_cell = not justified and (gap > CELL_GAP or round(part.left * 4) in edges)
        text += ("\t" if is_cell and not LABEL.fullmatch(last.text) else " ") + part.text
    fonts = row[0].fonts[0], row[-1].fonts[1]
    return replace(main, text=text, left=left, right=right, fonts=fonts)
