"""The lines of a PDF as text, with an empty line after each paragraph and heading."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from ....text.hyphens import BROKEN, Hyphens
from .lines import LABEL, SENTENCE_END, TextLine
from .margins import usual_size

_LINE, _PARAGRAPH = "\n", "\n\n"
_BULLET = re.compile(r"[•◦▪■●‣\uf0a7\uf0b7]")
_ITEM = re.compile(rf"(?:{LABEL.pattern})\s")


def page_texts(pages: list[list[TextLine]]) -> list[str]:
    """The text of each page, with the white space that parts it from the next."""
    lines = [line for page in pages for line in page]
    hyphens, leadings = Hyphens([line.text for line in lines]), _leadings(lines)
    size = usual_size(lines)
    parted = [_body_and_notes(page, size) for page in pages]
    texts = []
    for (body, footnotes), (following, _) in pairwise([*parted, ([], [])]):
        text, end = _text(body, leadings, hyphens), _PARAGRAPH
        if body and following and _runs_over(body, following[0]):
            if BROKEN.search(text[-2:]):  # a word stays whole, on the page where it starts
                rest, *others = following[0].text.split(maxsplit=1)
                text = text[:-1] + hyphens.joint(text, rest) + rest
                following[0].text = "".join(others)
                if not others:
                    del following[0]
            if not SENTENCE_END.search(text[-9:]):
                end = _LINE
        # Notes stay on their page, but come before a paragraph or sentence that the next page finishes.
        cut = _last_break(text) if footnotes and end == _LINE else len(text)
        parts = text[:cut].rstrip(), _text(footnotes, leadings, hyphens), text[cut:].lstrip()
        texts.append(_PARAGRAPH.join(filter(None, parts)) + end)
    texts[-1] = texts[-1].rstrip(_LINE)
    return texts


def _last_break(text: str) -> int:
    if _PARAGRAPH in text:
        return text.rindex(_PARAGRAPH)
    return max((found.end() for found in re.finditer(r"[a-z]{3}[.!?]\s|。", text)), default=0)


def _leadings(lines: list[TextLine]) -> dict[int, float]:
    """For each size of type, the usual distance between the lines of a paragraph."""
    steps: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for line, following in pairwise(lines):
        step = following.y - line.y
        if _same_size(line, following) and line.overlaps(following) and 0.9 < step / line.size < 3:
            # A sentence that goes on is the best sign of two lines of one paragraph.
            weight = 1 if SENTENCE_END.search(line.text[-9:]) else 20 if following.text[0].islower() else 2
            steps[round(line.size)][round(step)] += weight
    return {size: max(counts, key=lambda step: (counts[step], -step)) for size, counts in steps.items()}


def _body_and_notes(lines: list[TextLine], size: float) -> tuple[list[TextLine], list[TextLine]]:
    """Set aside small type under a column, and text turned sideways, which would interrupt a sentence."""
    body = [line for line in lines if line.size > 0.93 * size]
    if not body:
        return lines, []
    ((turn, _),) = Counter(line.turn for line in body).most_common(1)
    aside = {id(line) for line in lines if line.turn != turn}
    lowest = sorted(body, key=lambda line: -line.y)[:200]
    below: defaultdict[int, list[TextLine]] = defaultdict(list)
    for line in lines:
        if line.size <= 0.93 * size:
            last = next((other for other in lowest if other.overlaps(line)), None)
            if last and last.y < line.y:
                below[id(last)].append(line)
    for last in lowest:
        if min((line.y - last.y for line in below[id(last)]), default=0) > 1.4 * size:
            aside.update(map(id, below[id(last)]))
    return [line for line in lines if id(line) not in aside], [line for line in lines if id(line) in aside]


def _text(lines: list[TextLine], leadings: dict[int, float], hyphens: Hyphens) -> str:
    parts = []
    for at, (line, following) in enumerate(pairwise(lines)):
        if _ends_paragraph(line, following, lines[max(at - 3, 0) : at + 4], leadings):
            parts += [line.text, _PARAGRAPH]
        elif BROKEN.search(line.text[-2:]):
            parts += [line.text[:-1], hyphens.joint(line.text, following.text)]
        else:  # a dash that is set close stays so
            parts += [line.text, "" if re.search(r"\w[–—]$", line.text[-2:]) else _LINE]
    return "".join(parts + [line.text for line in lines[-1:]])


def _ends_paragraph(
    line: TextLine, following: TextLine, around: list[TextLine], leadings: dict[int, float]
) -> bool:
    broken, goes_on = BROKEN.search(line.text[-2:]), following.text[0].islower()
    if line.turn != following.turn or _BULLET.match(following.text):
        return True
    if broken and goes_on:
        return False
    if not _same_size(line, following, 0.13 if goes_on else 0.07):
        return True
    step, leading = following.y - line.y, leadings.get(round(line.size), 1.2 * line.size)
    if step > 1.2 * leading + 0.6:
        return True
    if broken:
        return False
    if line.has_cells or following.has_cells:
        return not goes_on
    ended = bool(SENTENCE_END.search(line.text[-9:]))
    column = [other for other in around if other.overlaps(line) and _same_size(line, other)] or [line]
    room = max(other.right for other in column) - line.right
    first_word = following.width * (len(following.text.split()[0]) + 1) / len(following.text)
    short = room > first_word + line.size
    if step <= 0 or not line.overlaps(following):  # the next column, or the next cell of a table
        return ended or short or len(column) < 3
    if goes_on:
        return False
    if ended:
        indented = 0.7 < (following.left - min(other.left for other in column)) / line.size < 5
        return short or (indented and following.left > line.left + 1) or bool(_ITEM.match(following.text))
    heading = line.fonts[0] == line.fonts[1] and line.fonts[0] not in following.fonts
    return short and (heading or room > 1.5 * line.width or bool(_ITEM.match(following.text)))


def _runs_over(body: list[TextLine], following: TextLine) -> bool:
    """Whether the last paragraph of a page goes on with the first line of the next."""
    line = body[-1]
    if not _same_size(line, following) or line.has_cells or following.has_cells:
        return False
    if BROKEN.search(line.text[-2:]):
        return True
    column = [other for other in body[-4:-1] if other.overlaps(line) and line.y - other.y < 8 * line.size]
    fills = bool(column) and line.width > max(10 * line.size, 0.8 * max(other.width for other in column))
    return fills and not _BULLET.match(following.text)


def _same_size(line: TextLine, other: TextLine, tolerance: float = 0.07) -> bool:
    return abs(line.size - other.size) <= tolerance * max(line.size, other.size)
