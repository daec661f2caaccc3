"""The rows of a table as mysqldump writes it, with the columns that the file itself declares.

A kernel copies the wanted columns out as tab-separated lines, which Polars then reads. It works on
bytes, since sort keys and page properties are binary.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ...errors import DumpError
from ...util.arrays import Array
from ...util.jit import leaf
from ..records import ReadOptions
from ..streams import chunks

_CREATE = re.compile(rb"(?ms)^CREATE TABLE `(\w+)` \((.*?)^\)")
_COMPLETED = re.compile(rb"-- Dump completed(?: on (\d{4}-\d\d-\d\d).*)?\s*\Z")
_INSERT = np.frombuffer(b"INSERT INTO `", np.uint8)
_OPEN, _CLOSE, _COMMA, _SEMICOLON, _QUOTE, _BACKSLASH, _SPACE, _TAB, _LF, _CR, _N = b"(),;'\\ \t\n\rN"
_NO_TEXT = 0xFF  # stands for a control character, and is read as U+FFFD like any byte that is no UTF-8


@dataclass(slots=True)
class SqlTable:
    """One file of a SQL dump."""

    path: Path
    name: str
    columns: list[str]
    wiki: str | None  # the database, such as enwiki
    completed: str | None = None  # the day, known once the file has been read to its end

    def chunks(self, options: ReadOptions) -> Iterator[bytes]:
        """Whole lines, and then an error if the file has lost its end."""
        last = b""
        for last in chunks(self.path, options):
            yield last
        if end := _COMPLETED.search(last[-200:]):
            self.completed = end[1].decode() if end[1] else None
        elif not options.partial:
            raise DumpError(
                f"{self.path}: cut short, as it has no '-- Dump completed' line; "
                "download it again, or pass `partial=True` if it is meant as an excerpt"
            )

    def rows(self, chunk: bytes, wanted: dict[str, type[pl.DataType]]) -> pl.DataFrame:
        """The wanted columns. NULL, empty text and columns that this layout lacks are all null."""
        schema = {column: wanted[column] for column in self.columns if column in wanted}
        text = np.frombuffer(chunk + b"\n\n", np.uint8)  # so that the kernel can look one byte ahead
        lines = np.empty(len(text), np.uint8)
        size, fault = _copy_columns(text, np.array([column in wanted for column in self.columns]), lines)
        if fault >= 0:
            raise self._damaged(f"no row of {len(self.columns)} values at {chunk[fault : fault + 60]!r}")
        try:
            frame = pl.read_csv(
                b"".join(["\t".join(schema).encode(), b"\n", lines[:size].data]),
                separator="\t",
                quote_char=None,
                schema=schema,
                encoding="utf8-lossy",
            )
        except pl.exceptions.ComputeError as error:
            raise self._damaged("an id or namespace that is no number") from error
        return frame.with_columns(pl.lit(None, wanted[name]).alias(name) for name in wanted.keys() - schema)

    def _damaged(self, cause: str) -> DumpError:
        return DumpError(f"{self.path}: cut short or damaged ({cause}); download or copy it again")


def declared_table(path: Path, head: bytes) -> SqlTable | None:
    """The table that the beginning of a file creates, if any."""
    create = _CREATE.search(head)
    if not create:
        return None
    columns = [name.decode() for name in re.findall(rb"(?m)^\s+`(\w+)`", create[2])]
    database = re.search(rb"(?m)^-- Host:.*Database: (\w+)", head)
    return SqlTable(path, create[1].decode(), columns, database[1].decode() if database else None)


@leaf
def _copy_columns(text: Array, wanted: Array, out: Array) -> tuple[int, int]:
    """The number of bytes written, and where the first row that is at fault begins (or -1)."""
    at = size = 0
    while at < len(text):
        line, matched = at, 0
        while matched < len(_INSERT) and text[at + matched] == _INSERT[matched]:
            matched += 1
        if matched == len(_INSERT):
            while text[at] != _OPEN and text[at] != _LF:
                at += 1
        while text[at] == _OPEN:
            row = at
            at, size = _copy_row(text, at, wanted, out, size)
            if at < 0 or (text[at] != _COMMA and text[at] != _SEMICOLON):
                return size, row
            at += 1
        rest = at
        while text[at] != _LF:
            at += 1
        end = at - (at > rest and text[at - 1] == _CR)
        # Skipped lines must hold no rows. Only the indented lines of CREATE TABLE end like them.
        like_a_row = end - rest > 2 and text[end - 2] == _CLOSE and text[line] != _SPACE
        if end > rest and (rest > line or like_a_row):
            return size, rest
        at += 1
    return size, -1


@leaf
def _copy_row(text: Array, at: int, wanted: Array, out: Array, size: int) -> tuple[int, int]:
    """Where the row ends (-1 if it is at fault), and how much of `out` is then filled."""
    for column in range(len(wanted)):
        at += 1
        start = size
        if text[at] == _QUOTE:
            at += 1
            while text[at] != _QUOTE:
                byte = text[at]
                if byte == _BACKSLASH:
                    at += 1
                    byte = text[at] if text[at] < ord("0") or text[at] == _BACKSLASH else 0
                if text[at] == _LF:
                    return -1, size
                out[size] = byte if byte >= _SPACE else _NO_TEXT
                size += 1
                at += 1
            at += 1
        else:
            while text[at] != _COMMA and text[at] != _CLOSE and text[at] > _QUOTE:
                out[size] = text[at]
                size += 1
                at += 1
            if size > start and out[start] == _N:
                size = start
        if text[at] != (_CLOSE if column == len(wanted) - 1 else _COMMA):
            return -1, size
        out[size] = _TAB
        size = size + 1 if wanted[column] else start
    out[size - 1] = _LF
    return at + 1, size
