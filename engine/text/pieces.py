"""Cut a text into pieces that spaCy reads in linear time and bounded memory."""

import re
from collections.abc import Iterator
from itertools import pairwise

PIECE_CHARACTERS = 10_000

_SURROGATE = re.compile("[\ud800-\udfff]")
# spaCy takes symbols off the ends of a word one at a time, and searches all that is left for each.
_SYMBOLS = re.compile(r"(?:[^\w\s]|_){12,}")
_UNSPACED = re.compile(r"(?<!\S)\S{200,}")
_PART_OF_UNSPACED = re.compile(r".{100,200}\W|.{200}")


def pieces_of(text: str) -> list[str]:
    """Pieces that are together as long as the text. The inside of a long row of symbols becomes spaces."""
    if not text.isascii():
        text = _SURROGATE.sub("\ufffd", text)
    text = _SYMBOLS.sub(lambda row: row[0][:2].ljust(len(row[0]) - 2) + row[0][-2:], text)
    cuts = [
        part.end()
        for run in _UNSPACED.finditer(text)
        for part in _PART_OF_UNSPACED.finditer(text, *run.span())
    ]
    return [piece for start, end in pairwise([0, *cuts, len(text)]) for piece in _bounded(text[start:end])]


def _bounded(text: str) -> Iterator[str]:
    """Cut a long text after a paragraph if it can be, else after a sentence, a line or a word."""
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        end = start + PIECE_CHARACTERS
        for gap in ("\n\n", "\r\n\r\n", ". ", "。", "\n", " "):
            if (found := text.rfind(gap, start + PIECE_CHARACTERS // 2, end)) >= 0:
                end = found + len(gap)
                break
        yield text[start:end]
        start = end
    yield text[start:]
