"""Tables whose cells have types: workbooks and Parquet."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kbindex.errors import DocumentError
from kbindex.util.tables import LINES_ABOVE_HEADER, column_key, find_header, numbered

from ..records import Failure, Record, Records
from ..rows import EXACT_BELOW, Fields, record_of
from .request import ParseRequest, refuse_zip_bomb

_ROWS_AT_ONCE = 1000
_PANDAS_INDEX = "__index_level_"
_NO_VALUE = (
    "its text cell is empty, an error, or a formula never calculated; fill it in and save the workbook"
)


def read_excel(path: Path, request: ParseRequest) -> Records:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    refuse_zip_bomb(path)
    filled = False
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name)
            if sheet.start is None:
                continue
            filled, place = True, f"{request.name}:{about.name}"
            try:
                yield from _read_sheet(sheet.iter_rows(), place, request.fields)
            except DocumentError as error:
                yield Failure(place, f"this sheet was not read: {error}, or hide the sheet")
    if not filled:
        raise DocumentError("every visible sheet is empty; add a header row and the documents")


def _read_sheet(cells: Iterator[Sequence[Any]], place: str, fields: Fields) -> Records:
    keyed = ((number, row, list(map(_key, row))) for number, row in enumerate(cells, 1))
    rows = ((number, row, keys) for number, row, keys in keyed if any(keys))
    top = list(islice(rows, LINES_ABOVE_HEADER))
    at = find_header([keys for *_, keys in top], fields.required)
    _, headings, header = top[at]
    names = numbered([str(_shown(heading)).strip() for heading in headings])
    readers = [_shown if key in fields.taken else _typed for key in header]
    for number, row, keys in chain(top[at + 1 :], rows):
        if keys != header:
            named = {name: read(cell) for name, read, cell in zip(names, readers, row, strict=True)}
            record = record_of(named, f"{place}:{number}", fields)
            yield Failure(record.id, _NO_VALUE) if isinstance(record, Record) and not record.text else record


def _shown(cell: Any) -> str | float:
    """A cell as it would be in CSV. A number too long to be exact stays one, so that no id is made of it."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell) if abs(cell) >= EXACT_BELOW else f"{cell:.15g}"
    return str(cell)


def _typed(cell: Any) -> Any:
    """A workbook has no integers, and shows 15 digits."""
    if isinstance(cell, float) and abs(cell) < EXACT_BELOW:
        return int(cell) if cell.is_integer() else float(f"{cell:.15g}")
    return cell


def _key(cell: Any) -> str:
    return column_key(str(_shown(cell)))


def read_parquet(path: Path, request: ParseRequest) -> Records:
    import polars as pl

    fields = request.fields
    table = pl.scan_parquet(path, glob=False)
    schema = table.collect_schema()
    find_header([list(map(column_key, schema))], fields.required)
    table = table.select(
        pl.nth(at)
        for at, (name, kind) in enumerate(schema.items())
        if column_key(name) in fields.taken or not (kind == pl.Binary or name.startswith(_PANDAS_INDEX))
    )
    batches = table.collect_batches(chunk_size=_ROWS_AT_ONCE)
    for number, row in enumerate((row for batch in batches for row in batch.iter_rows(named=True)), 1):
        yield record_of(row, f"{request.name}:{number}", fields)
