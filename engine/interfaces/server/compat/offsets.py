"""Java clients count in UTF-16 code units, in which an emoji takes two."""

import re
from bisect import bisect_left

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Offsets:
    """Converts between a text's code points and the unit that a client counts in."""

    def __init__(self, text: str, utf16: bool) -> None:
        self._points = [match.start() for match in _ASTRAL.finditer(text)] if utf16 else []
        self._units = [point + before for before, point in enumerate(self._points)]

    def for_client(self, offset: int) -> int:
        return offset + bisect_left(self._points, offset)

    def from_client(self, offset: int) -> int:
        return offset - bisect_left(self._units, offset)
