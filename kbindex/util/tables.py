"""Rows of CSV and TSV files, as spreadsheets and scripts save them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import accumulate, chain, islice, takewhile
from operator import xor
from typing import Any

from ..errors import DocumentError

Row = dict[str, str]
_Readings = list[list[str]]  # a line's cells, as each possible separator would part them

LINES_ABOVE_HEADER = 50
LONGEST_ROW = 20_000_000
NAME_THE_ENCODING = "save it as UTF-8, or name its encoding with `encoding=`"
NOT_TEXT = f"not text: it holds NULs or stray bytes; {NAME_THE_ENCODING}"

_SEPARATORS = "\t,;|"
_ROW_TOO_LONG = (
    f"a row of over {LONGEST_ROW:,} characters, after which nothing was read; split it, or close its quotes"
)
_BROKEN_QUOTING = 'a stray quotation mark, which may hide the rows below; write " as "" in a quoted cell'
_UNDECODED = re.compile("[\udc80-\udcff]")  # what the `surrogateescape` handler makes of a stray byte


def _own_csv_parser() -> Any:
    """A second instance of the module behind `csv`, whose limit on a cell's size is not the host's."""
    spec: Any = find_spec("_csv")
    parser = module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(LONGEST_ROW)
    return parser


_csv = _own_csv_parser()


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

    The header is the first line that has the required columns and is no row of data.
    `separator` is the likeliest one.
    """
    top = list(islice(_bounded(lines), LINES_ABOVE_HEADER))
    separators = list(dict.fromkeys(separator + _SEPARATORS))
    readings = [
        [[key(cell) for cell in next(_csv.reader([line], delimiter=each), [])] for each in separators]
        for line in top
    ]
    quoted = list(accumulate((line.count('"') % 2 == 1 for line in top), xor, initial=False))
    try:
        at, chosen = _header(readings, required, quoted)
    except DocumentError as error:
        raise DocumentError(why_not_text("".join(top)) or str(error)) from error
    above, separator, header = at + 1, separators[chosen], readings[at][chosen]
    needed = max(header.index(column_key(name)) for name in required) + 1
    names = [key(name) for name in numbered(next(_csv.reader([top[at]], delimiter=separator)))]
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
        yield above + number, fault or dict(zip(names, cells or [], strict=False))


def numbered(headings: list[str]) -> list[str]:
    """A heading that comes again is `Label 2`, `Label 3` and so on."""
    counts: Counter[str] = Counter()
    names = []
    for heading in headings:
        counts[key := column_key(heading)] += 1
        names.append(f"{heading} {counts[key]}" if key and counts[key] > 1 else heading)
    return names


def find_header(rows: Sequence[list[str]], required: Sequence[str]) -> int:
    """Which of some rows, given as keys, is the header."""
    return _header([[row] for row in rows], required, [False] * len(rows))[0]


def _header(lines: Sequence[_Readings], required: Sequence[str], quoted: Sequence[bool]) -> tuple[int, int]:
    """The header's line, and its reading. `quoted` marks the lines that begin inside a quoted cell."""
    wanted, names = set(map(column_key, required)), " and ".join(map(repr, required))
    found = [(at, way) for at, line in enumerate(lines) for way, row in enumerate(line) if wanted <= set(row)]
    if not found:
        raise DocumentError(f"no header row names {names}; add or correct one")

    def is_certain(at: int, way: int) -> bool:
        return len((wanted | {"id"}) & set(lines[at][way])) > 1

    def heads_columns(at: int, way: int) -> bool:
        row, below = lines[at][way], [line[way] for line in lines[at + 1 :] if any(line[way])]
        return _filled(row) > 1 and (is_certain(at, way) or (bool(below) and _width(below[0]) > 1))

    headers = [
        (at, way) for at, way in found if is_certain(at, way) or not (quoted[at] or _is_data(lines, at, way))
    ]
    if not headers:
        raise DocumentError(
            f"no header row names {names}: only what looks like a row of data does; name the right "
            "column, or if that row is the header, delete the rows above it"
        )
    # A title that reads "Text" is no header if a wider one follows.
    at, way = next((header for header in headers if heads_columns(*header)), headers[0])
    if twice := [name for name in (*required, "id") if lines[at][way].count(column_key(name)) > 1]:
        raise DocumentError(f"the header has two columns named {twice[0]!r}; rename one")
    return at, way


def _is_data(lines: Sequence[_Readings], at: int, way: int) -> bool:
    """Whether a line goes on with a table that began above it, where a header would follow only titles."""
    line = lines[at]
    numbered = any(cell[:1].isdigit() for row in line for cell in row)
    # An empty line ends a block of titles, but some programs write one after every row.
    above = list(takewhile(lambda other: numbered or any(other[way]), reversed(lines[:at])))
    if _filled(line[way]) == 1 and len(above) > 2:
        return True
    return any(
        len(heading) == len(row) and _width(heading) >= max(_width(row), 2) and all(heading[1 : _width(row)])
        for other in above
        for heading, row in zip(other, line, strict=True)
    )


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _width(row: list[str]) -> int:
    """Without the empty cells at its end."""
    return max((size for size, cell in enumerate(row, 1) if cell), default=0)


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

    reader = _csv.reader(remembered(), delimiter=separator, skipinitialspace=spaced, strict=True)
    while True:
        number = reader.line_num + 1
        taken.clear()
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except _csv.Error:
            cells = None
        # Scripts write TSV with no quoting at all. Then a quotation mark is only text, and joins no rows.
        if separator == "\t" and (cells is None or (len(taken) > 1 and width > 1)):
            plain = [line.rstrip("\r\n").split("\t") for line in taken]
            if all(len(row) == width or row == [""] for row in plain):
                yield from enumerate(plain, number)
                continue
        yield number, cells
