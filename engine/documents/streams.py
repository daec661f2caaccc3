"""A file's bytes, decompressed, and its text, decoded. Neither is ever held whole unless it is asked for."""

import io
import os
import select
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from kbindex.errors import DocumentError
from kbindex.util.tables import why_not_text

from .records import MAX_CHARACTERS

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

HEAD_BYTES = 1 << 20
_HEAD_SECONDS = 0.5  # after which the beginning of a pipe is what has come so far


class PeekableStream(io.RawIOBase):
    """A stream whose beginning can be looked at before it is read, even in a pipe."""

    def __init__(self, file: io.BufferedReader, stream: IO[bytes], path: Path | None, live: bool) -> None:
        self._file = file  # as it is stored, where `stream` decompresses it
        plain = stream is file
        self.path = path if plain and path and path.is_file() else None  # of a file of just these bytes
        piped = live and plain and not file.seekable() and os.name == "posix"
        self._read = file.read1 if piped else stream.read
        self.head = self._piped_head() if piped else self._take(HEAD_BYTES)
        self._unread = io.BytesIO(self.head)

    def bytes_read(self) -> int:
        """Roughly, of the file as it is stored. Until the beginning has been used up, none count."""
        return self._file.tell() if self._unread.tell() == len(self.head) and not self._file.closed else 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._unread.readinto(buffer) or io.BytesIO(self._take(len(buffer))).readinto(buffer)

    def _piped_head(self) -> bytes:
        head = block = self._take(HEAD_BYTES)
        deadline = time.monotonic() + _HEAD_SECONDS
        while block and select.select([self._file], [], [], max(deadline - time.monotonic(), 0))[0]:
            head += (block := self._take(HEAD_BYTES - len(head)))
        return head

    def _take(self, size: int) -> bytes:
        try:
            return self._read(size)
        except Exception as error:  # each decompressor has errors of its own
            raise DocumentError(f"cut short or damaged ({error}); copy it again") from error


@contextmanager
def open_content(path: Path | None, live: bool = False) -> Iterator[PeekableStream]:
    """No path means standard input."""
    from xopen import xopen

    with (
        open(path or sys.stdin.fileno(), "rb", closefd=path is not None) as file,
        xopen(file, "rb", threads=0) as stream,
    ):
        yield PeekableStream(file, stream, path, live)


class DecodedStream:
    """Line ends stay as they are, as offsets count them. Stray bytes are left for `why_not_text`."""

    def __init__(self, content: io.RawIOBase, encoding: str) -> None:
        self._file = io.TextIOWrapper(io.BufferedReader(content), encoding, "surrogateescape", newline="")
        self._next_line = partial(self._file.readline, MAX_CHARACTERS + 1)
        first = self._next_line()
        self.first_line = first if len(first) > MAX_CHARACTERS else first.removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """A line past the limit comes in pieces, of which the first is longer than `MAX_CHARACTERS`."""
        return chain([self.first_line], iter(self._next_line, ""))

    def whole(self, limit: int, too_long: str) -> str:
        text = self.first_line + self._file.read(max(limit + 1 - len(self.first_line), 0))
        if fault := why_not_text(text) or (len(text) > limit and too_long):
            raise DocumentError(fault)
        return text
