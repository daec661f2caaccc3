"""How far reading has come, by the bytes of the files as they are stored."""

import os
from collections.abc import Sequence
from pathlib import Path

from kbindex.util.locks import cached_property

from .streams import PeekableStream


class Meter:
    def __init__(self) -> None:
        self.paths: Sequence[Path | None] = ()
        self._position = 0
        self._content: PeekableStream | None = None

    def reach(self, position: int, content: PeekableStream) -> None:
        self._position, self._content = position, content

    def share(self) -> float | None:
        """From 0 to 1, or None if a source is a pipe."""
        if self._content is None or self._sizes is None or not (whole := sum(self._sizes)):
            return None
        return min((sum(self._sizes[: self._position]) + self._content.bytes_read()) / whole, 1)

    @cached_property
    def _sizes(self) -> list[int] | None:
        if not all(path and os.path.isfile(path) for path in self.paths):  # noqa: PTH113 (Path may raise)
            return None
        return [path.stat().st_size for path in self.paths if path]
