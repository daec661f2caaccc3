"""Rows of CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from .errors import DocumentError

Row = dict[str, str]

LINES_ABOVE_HEADER = 50
LONGEST_ROW = 20_000_000
NAME_THE_ENCODING = "save it as UTF-8, or name its encoding with --encoding"
NOT_TEXT = f"not text: it holds NULs or stray bytes; {NAME_THE_ENCODING}"

_SEPARATORS = "\t,;|"
_ROW_TOO_LONG = (
    f"a row of over {LONGEST_ROW:,} characters, after which nothing was read; split it, or close its quotes"
)
_BROKEN_QUOTING = 'a stray quotation mark, which may hide the rows below; write " as "" in a quoted cell'
_UNDECODED = re.compile("[\udc80-\udcff]")  # what the `surrogateescape` handler makes of a stray byte


def why_not_text(decoded: str) -> str | None:
    """The fault in what was read from a file, if it is not text in the encoding that was used."""
    stray = "\0" in decoded or (not decoded.isascii() and _UNDECODED.search(decoded))
    return NOT_TEXT if stray else None


def column_key(name: str) -> str:
    """A heading as it is compared: in any letter case, and without the spaces around it."""
    return name.strip().casefold()


def read_table(
    lines: Iterator[str], required: Sequence[str], separator: str, key: Callable[[str], str] = column_key
) -> Iterator[tuple[int, Row | str]]:
    """Each row's line number, with its cells by the `key` of their heading or with what is wrong with it.

    The header is the first line that has the required columns. `separator` is the likeliest one.
    """
    csv.field_size_limit(2**31 - 1)
    top = list(islice(_bounded(lines), LINES_ABOVE_HEADER))
    readings = [
        (number, each, [key(cell) for cell in next(csv.reader([line], delimiter=each), [])])
        for number, line in enumerate(top, 1)
        for each in dict.fromkeys(separator + _SEPARATORS)
    ]
    try:
        above, separator, header = readings[find_header([cells for *_, cells in readings], required)]
    except DocumentError as error:
        raise DocumentError(why_not_text("".join(top)) or str(error)) from error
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


def find_header(rows: Sequence[list[str]], required: Sequence[str]) -> int:
    """Which of some rows, given as keys, is the header."""
    wanted = set(map(column_key, required))
    headers = [at for at, row in enumerate(rows) if wanted <= set(row)]
    if not headers:
        raise DocumentError(f"no header row names {' and '.join(map(repr, required))}; add or correct one")
    # A title that reads "Text" is no header if a wider one follows.
    found = next((at for at in headers if sum(map(bool, rows[at])) > 1), headers[0])
    if twice := [name for name in (*required, "id") if rows[found].count(column_key(name)) > 1]:
        raise DocumentError(f"the header has two columns named {twice[0]!r}; rename one")
    return found


def _bounded(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if len(line) > LONGEST_ROW:
            raise DocumentError(_ROW_TOO_LONG)
        yield line


def _split(
    lines: Iterable[str], separator: str, width: int, spaced: bool
) -> Iterator[tuple[int, list[str] | None]]:
    """The first line number and the cells of each row; no cells where its quoting is broken."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        length = 0
        for line in lines:
            length = len(line) + (length if taken else 0)
            if length > LONGEST_ROW:
                raise DocumentError(_ROW_TOO_LONG)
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
