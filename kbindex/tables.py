"""Rows of CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from .errors import DocumentError

Row = dict[str, str]

_SEPARATORS = "\t,;|"
_LINES_ABOVE_HEADER = 50
_BROKEN_QUOTING = 'a stray quotation mark, which may hide the rows below; write " as "" in a quoted cell'
_UNDECODED = re.compile("[\udc80-\udcff]")  # what the `surrogateescape` handler makes of a stray byte


def why_not_text(decoded: str) -> str | None:
    """The fault in what was read from a file, if it is not text in the encoding that was used."""
    if "\0" in decoded or _UNDECODED.search(decoded):
        return (
            "not text: it holds NULs or stray bytes; save it as UTF-8, or name its encoding with --encoding"
        )
    return None


def open_text(file: Path | int, encoding: str) -> TextIO:
    """Line ends stay as they are, as offsets count them. Stray bytes are left for `why_not_text`."""
    return open(file, encoding=encoding, errors="surrogateescape", newline="", closefd=isinstance(file, Path))


def column_key(name: str) -> str:
    return name.strip().casefold()


def read_table(
    lines: Iterator[str], required: Sequence[str], separator: str, key: Callable[[str], str] = column_key
) -> Iterator[tuple[int, Row | str]]:
    """Each row's line number, with its cells by the `key` of their heading or with what is wrong with it.

    The header is the first line that has the required columns. `separator` is the likeliest one.
    """
    csv.field_size_limit(2**31 - 1)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    above, separator, header = _find_header(top, required, separator, key)
    needed = max(header.index(column_key(name)) for name in required) + 1
    spaced = f"{separator} " in top[above - 1]
    for number, cells in _split(chain(top[above:], lines), separator, len(header), spaced):
        if cells is None:
            fault: str | None = _BROKEN_QUOTING
        elif not "".join(cells).strip() or list(map(key, cells)) == header:
            continue
        elif len(cells) < needed or "".join(cells[len(header) :]).strip():
            fault = f"{len(header)} cells expected, {len(cells)} found; quote those that hold {separator!r}"
        else:
            fault = why_not_text("".join(cells))
        yield above + number, fault or dict(zip(header, cells or [], strict=False))


def _find_header(
    top: list[str], required: Sequence[str], likeliest: str, key: Callable[[str], str]
) -> tuple[int, str, list[str]]:
    wanted = set(map(column_key, required))
    headers = [
        (number, separator, [key(cell) for cell in next(csv.reader([line], delimiter=separator), [])])
        for number, line in enumerate(top, 1)
        for separator in dict.fromkeys(likeliest + _SEPARATORS)
    ]
    headers = [found for found in headers if wanted <= set(found[2])]
    if not headers:
        columns = " and ".join(map(repr, required))
        raise DocumentError(
            why_not_text("".join(top)) or f"no header row names {columns}; add or correct one"
        )
    # A title that reads "Text" is no header if a wider one follows.
    number, separator, header = next((found for found in headers if sum(map(bool, found[2])) > 1), headers[0])
    if twice := [name for name in required if header.count(column_key(name)) > 1]:
        raise DocumentError(f"line {number} has two columns named {twice[0]!r}; rename one")
    return number, separator, header


def _split(
    lines: Iterable[str], separator: str, width: int, spaced: bool
) -> Iterator[tuple[int, list[str] | None]]:
    """The first line number and the cells of each row; no cells where its quoting is broken."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=spaced, strict=True)
    while True:
        number = reader.line_num + 1
        taken.clear()
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        # Scripts write TSV with no quoting at all. Then a quotation mark is only text, and joins no rows.
        if separator == "\t" and (cells is None or (len(taken) > 1 and width > 1)):
            plain = [line.rstrip("\r\n").split("\t") for line in taken]
            if all(len(row) == width or row == [""] for row in plain):
                yield from enumerate(plain, number)
                continue
        yield number, cells
