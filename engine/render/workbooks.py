"""Excel's sheets. What passes its limits goes on in a further sheet or column, so that nothing is lost."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice
from math import isfinite
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from kbindex.errors import QueryError

from ..results.flat import FlatRow, as_text

MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384  # the header takes one more row
LONGEST_CELL = 32_767  # in UTF-16 units
_EXACT = 10**15  # Excel keeps 15 digits
_NARROWEST, _WIDEST, _NUMBER_WIDTH, _FILTER_BUTTON = 6, 60, 9, 3


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """It keeps its rows in files beside `path`."""
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    yield book
    try:
        book.close()
    except FileCreateError as error:
        raise QueryError(f"{path.name}: cannot be written ({error}); check the free space") from error


def write_sheet(book: Any, name: str, columns: Sequence[str], read: Callable[[], Iterable[FlatRow]]) -> None:
    """`read` gives the rows: once to measure them, and once to write them."""
    places, headings = {}, list[tuple[str, int]]()
    for column, (width, pieces) in _measured(columns, read()).items():
        places[column] = len(headings)
        labels = [as_text(column), *(f"{as_text(column)} ({piece})" for piece in range(2, pieces + 1))]
        headings += [(label, min(max(width, len(label) + _FILTER_BUTTON), _WIDEST)) for label in labels]
    if len(headings) > MOST_COLUMNS:
        raise QueryError(
            f"{len(headings):,} columns are more than Excel's {MOST_COLUMNS:,}; write .csv or .parquet"
        )
    bold = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
    text = book.add_format({"quote_prefix": True})  # so that it stays text when it is edited, too
    rows = iter(read())
    for number in count(1):
        sheet, line = book.add_worksheet(name if number == 1 else f"{name} {number}"), 0
        for place, (label, width) in enumerate(headings):
            sheet.set_column(place, place, width + 1)
            _write_text(sheet, 0, place, label, bold)
        for line, row in enumerate(islice(rows, MOST_ROWS), 1):
            for column, value in row.items():
                _write(sheet, line, places[column], value, text)
        sheet.freeze_panes(1, 0)
        if headings:
            sheet.autofilter(0, 0, line, len(headings) - 1)
        if (following := next(rows, None)) is None:
            return
        rows = chain([following], rows)


def _measured(columns: Sequence[str], rows: Iterable[FlatRow]) -> dict[str, tuple[int, int]]:
    """Each column's longest text, and the most cells that one of its values needs."""
    widths, pieces = dict.fromkeys(columns, _NARROWEST), dict.fromkeys(columns, 1)
    for row in rows:
        for column, value in row.items():
            size = _NUMBER_WIDTH if isinstance(value, float) else len(as_text(value))
            widths[column] = max(widths[column], size)
            if size > LONGEST_CELL // 2:
                pieces[column] = max(pieces[column], len(_pieces(as_text(value))))
    return {column: (widths[column], pieces[column]) for column in columns}


def _pieces(text: str) -> list[str]:
    size = LONGEST_CELL if text.isascii() or max(text) <= "\uffff" else LONGEST_CELL // 2
    return [text[start : start + size] for start in range(0, len(text), size)]


def _write(sheet: Any, line: int, place: int, value: Any, text: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(line, place, value)
    elif (isinstance(value, int) and abs(value) < _EXACT) or (isinstance(value, float) and isfinite(value)):
        sheet.write_number(line, place, value)
    elif value is not None:
        for at, piece in enumerate(_pieces(as_text(value)), place):
            _write_text(sheet, line, at, piece, text)


def _write_text(sheet: Any, line: int, place: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML
        sheet.write_rich_string(line, place, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(line, place, text, style)
