"""A file's bytes, decompressed, and its text, decoded. Neither is ever held whole unless it is asked for."""

import io
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from kbindex.errors import DocumentError
from kbindex.tables import NOT_TEXT, why_not_text

from .records import MAX_CHARACTERS

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Given every encoding that it knows, chardet takes short Western texts for rarer ones.
USUAL_ENCODINGS = (*UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949")

_HEAD_BYTES = 1 << 20
# What follows a plain beginning is UTF-8, and pages that declare Latin-1 mean Windows-1252.
_SUPERSETS = {"ascii": "utf-8", "ISO-8859-1": "cp1252"}
_GUESSED = (
    "%r is not UTF-8, or has stray bytes, and was read as %s; "
    "if its letters come out wrong, name its encoding with --encoding"
)


class Content(io.RawIOBase):
    """A stream whose beginning can be looked at before it is read, even in a pipe."""

    def __init__(self, stream: IO[bytes], path: Path | None, file: IO[bytes] | None = None) -> None:
        self._file = file or stream  # as it is stored, where `stream` decompresses it
        self.path = path  # of a file that holds just these bytes, if there is one
        self._stream = stream
        self.head = self._take(_HEAD_BYTES)
        self._unread = io.BytesIO(self.head)

    def bytes_read(self) -> int:
        """Roughly, of the file as it is stored. Until the beginning has been used up, none count."""
        return self._file.tell() if self._unread.tell() == len(self.head) and not self._file.closed else 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._unread.readinto(buffer) or io.BytesIO(self._take(len(buffer))).readinto(buffer)

    def _take(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except Exception as error:  # each decompressor has errors of its own
            raise DocumentError(f"cut short or damaged ({error}); copy it again") from error


@contextmanager
def open_content(path: Path | None) -> Iterator[Content]:
    """No path means standard input."""
    from xopen import xopen

    with (
        open(path or sys.stdin.fileno(), "rb", closefd=path is not None) as file,
        xopen(file, "rb", threads=0) as stream,
    ):
        yield Content(stream, path if stream is file and path and path.is_file() else None, file)


def encoding_of(content: Content, name: str, among: Sequence[str] | None = USUAL_ENCODINGS) -> str:
    """chardet's choice. Any but Unicode is a guess, and wrong for UTF-8 with a stray byte, so it is told."""
    import chardet

    found = chardet.detect(
        content.head, max_bytes=_HEAD_BYTES, include_encodings=among, no_match_encoding="utf-8"
    )["encoding"]
    if found is None:
        raise DocumentError(NOT_TEXT)
    encoding = _SUPERSETS.get(found, found)
    if not encoding.lower().startswith("utf"):
        logging.getLogger(__name__).warning(_GUESSED, name, encoding)
    return encoding


class Text:
    """Line ends stay as they are, as offsets count them. Stray bytes are left for `why_not_text`."""

    def __init__(self, content: Content, encoding: str) -> None:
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
