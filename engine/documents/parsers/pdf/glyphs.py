"""The characters of a PDF page and where they stand, as PDFium gives them."""

import ctypes
import math
import unicodedata
from collections import deque
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

# PDFium puts a mark of its own for a hyphen at the end of a line, and no line break after it.
_HYPHEN_MARKS = [0x02, 0xFFFE]
_BLANKS = [0, 9, 10, 13, 32, 0xA0]
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_DOTTED = {"ı": "i", "ȷ": "j"}


class Glyphs:
    """The visible characters in the order of drawing. A glyph is known by its place in `codes`."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page
        self._address = ctypes.cast(text_page, ctypes.c_void_p).value
        codes = self._read_codes()
        hyphens = np.isin(codes, _HYPHEN_MARKS)
        self._indexes = np.flatnonzero(~np.isin(codes, _BLANKS))
        self._lines = (np.cumsum((codes == 10) | hyphens) - hyphens)[self._indexes]
        self.codes = np.where(hyphens, ord("-"), codes)[self._indexes].astype("<u4")
        self.after_space = np.diff(self._indexes, prepend=0) > 1
        self.starts_line = np.diff(self._lines, prepend=-1) > 0
        origins = np.zeros((2, len(self.codes)))
        self._fill("FPDFText_GetCharOrigin", self._indexes, origins[0], origins[1])
        self._turn(origins)
        self._join_accents()

    def _read_codes(self) -> NDArray[np.int64]:
        count = max(raw.FPDFText_CountChars(self._page), 0)
        units = np.zeros(2 * count + 1, np.uint16)
        into = units.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
        if raw.FPDFText_GetText(self._page, 0, count, into) == count + 1:
            return units[:count].astype(np.int64)
        # The text of a whole page leaves out some characters, which would shift the places of the rest.
        codes = np.fromiter(map(raw.FPDFText_GetUnicode, repeat(self._page), range(count)), np.int64, count)
        return np.where(codes > 0x10FFFF, 0xFFFD, codes)

    def _fill(self, function: str, indexes: NDArray[np.int64], *results: NDArray[Any]) -> None:
        """Have PDFium write its answer for each character straight into a row of each array."""
        rows = [
            range(each.ctypes.data, each.ctypes.data + each.nbytes, each.strides[0] or 1) for each in results
        ]
        deque(map(_by_address(function, len(rows)), repeat(self._address), indexes.tolist(), *rows), 0)

    def _matrices(self, places: NDArray[np.int64]) -> NDArray[np.float32]:
        matrices = np.zeros((len(places), 6), np.float32)
        self._fill("FPDFText_GetMatrix", self._indexes[places], matrices)
        return matrices

    def _turn(self, origins: NDArray[np.float64]) -> None:
        """Measure `x` along each line and `y` down from it, whichever way the line is turned."""
        matrices = self._matrices(np.flatnonzero(self.starts_line))
        quarters = np.rint(np.arctan2(matrices[:, 1], matrices[:, 0]) / (math.pi / 2)).astype(np.int64) % 4
        self.turns = quarters[np.cumsum(self.starts_line) - 1]
        x, y = origins
        self.x, self.y = np.choose(self.turns, [x, y, -x, -y]), np.choose(self.turns, [-y, x, y, -x])

    def spans(self, places: NDArray[np.int64]) -> NDArray[np.float64]:
        """Where each of these glyphs begins and ends along its line."""
        boxes = np.zeros((len(places), 4), np.float32)
        self._fill("FPDFText_GetLooseCharBox", self._indexes[places], boxes)
        left, top, right, bottom = boxes.T
        ways = [[left, right], [bottom, top], [-right, -left], [-top, -bottom]]
        return np.asarray(np.choose(self.turns[places], np.array(ways)), np.float64)

    def sizes(self, places: NDArray[np.int64]) -> NDArray[np.float64]:
        """The size of type, as it appears on the page."""
        a, b, c, d = self._matrices(places).T[:4]
        scales = np.abs(a * d - b * c) / np.maximum(np.hypot(a, b), 1e-9)
        sizes = list(map(raw.FPDFText_GetFontSize, repeat(self._page), self._indexes[places].tolist()))
        return np.asarray(np.maximum(np.abs(sizes) * scales, 0.01), np.float64)

    def font(self, place: int) -> bytes:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._page, int(self._indexes[place]), name, len(name), None)
        return name.value

    def _join_accents(self) -> None:
        """Put each accent that is drawn over or under a letter, as in TeX's OT1 fonts, into that letter."""
        accents = np.flatnonzero(np.isin(self.codes, list(map(ord, _ACCENTS))))
        kept = np.ones(len(self.codes), bool)
        for place in accents.tolist():
            if (letter := self._letter_under(place)) is None:
                continue
            plain = chr(self.codes[letter])
            joined = unicodedata.normalize(
                "NFC", _DOTTED.get(plain, plain) + _ACCENTS[chr(self.codes[place])]
            )
            self.codes[letter], kept[place] = ord(joined[0]), False
            # PDFium may have taken the steps to the accent and back for spaces or for new lines.
            if 0 < place < len(kept) - 1:
                either_side = np.array([place - 1, place + 1])
                (_, start), (end, _) = self.spans(either_side)
                size = self.sizes(either_side)[1]
                self.starts_line[place + 1] = abs(self.y[place + 1] - self.y[place - 1]) > size / 2
                self.after_space[place + 1] = abs(start - end) > size / 7
        if not kept.all():
            for name in ("_indexes", "codes", "after_space", "starts_line", "turns", "x", "y"):
                setattr(self, name, getattr(self, name)[kept])
            self.starts_line[0] = True

    def _letter_under(self, accent: int) -> int | None:
        # An accent is drawn next to its letter, or after the rest of the letter's word or line.
        near = np.arange(max(accent - 120, 0), min(accent + 3, len(self.codes)))
        place = np.array([accent])
        middle, size = self.spans(place).mean(), self.sizes(place)[0]
        near = near[
            (np.abs(self.y[near] - self.y[accent]) < size / 2) & (np.abs(self.x[near] - middle) < size)
        ]
        for letter, start, end in zip(near.tolist(), *self.spans(near), strict=True):
            character = chr(self.codes[letter])
            centred = abs(middle - (start + end) / 2) < 0.4 * (end - start)
            if centred and character.isalpha() and character not in _ACCENTS:
                return int(letter)
        return None


@cache
def _by_address(function: str, results: int) -> Any:
    """A function of PDFium that takes plain addresses, which spares making an object for each character."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * results)
    return ctypes.cast(getattr(raw, function), signature)
