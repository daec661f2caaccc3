"""Tables as CSV, Excel and Parquet files.

Rows wait on disk until the last has come, since any row may bring a new field or a wider type.
"""

import pickle
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_origin

from kbindex.errors import QueryError

from ..results.flat import FlatRow, FlatTable, as_text, frame_of
from .drafts import check_place, replacing

if TYPE_CHECKING:
    import polars as pl

SUFFIXES = (".csv", ".xlsx", ".parquet")
_ROWS_AT_ONCE = 20_000
_FORMULA = re.compile(r"(?!-[0-9]+(\.[0-9]+)?\Z)([\t\r\n]|\s*[=+\-@])")  # a negative number is none


def check_table_file(path: Path) -> None:
    """Refuse a name or a place that `write_table` would."""
    if path.suffix.lower() not in SUFFIXES:
        raise QueryError(f"{path}: not a name for a table; end it with .csv, .xlsx or .parquet")
    check_place(path)


def write_table(path: Path, table: FlatTable, sheet: str = "Results") -> int:
    """Write in the format that the suffix names, and give the number of rows."""
    check_table_file(path)
    if path.suffix.lower() == ".xlsx":
        return write_workbook(path, {sheet: table})
    with replacing([path]) as (draft,):
        spool = _Spool(table, draft.with_name("rows"))
        kinds = table.types()
        if path.suffix.lower() == ".parquet":
            write_parquet_frames(draft, (frame_of(rows, kinds) for rows in spool))
        else:
            plain = all(as_text([*row, *row.values()]).isascii() for rows in spool for row in rows)
            write_csv_frames(draft, kinds, (_csv_frame(rows, kinds) for rows in spool), plain)
    return spool.size


def write_workbook(path: Path, sheets: Mapping[str, FlatTable]) -> int:
    """Write a sheet for each table, under a name of up to 26 characters, and give the number of rows."""
    from .workbooks import workbook

    with replacing([path]) as (draft,), workbook(draft) as book:
        return sum(add_sheet(book, name, table, draft.with_name("rows")) for name, table in sheets.items())


def add_sheet(book: Any, name: str, table: FlatTable, scratch: Path) -> int:
    """Add a table to an open workbook, and give the number of rows. They wait in the file `scratch`."""
    from .workbooks import write_sheet

    spool = _Spool(table, scratch)
    write_sheet(book, name, list(table.types()), spool.rows)
    return spool.size


def inert(text: str) -> str:
    """For CSV: text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def write_csv_frames(
    path: Path, columns: Iterable[str], frames: Iterable["pl.DataFrame"], is_ascii: bool
) -> None:
    """The frames' text must be `inert` already."""
    header = ",".join(_quoted(inert(as_text(name))) for name in columns) + "\n"
    with path.open("wb") as file:
        # Excel reads UTF-8 only after a byte order mark, and other programs are better off without one.
        file.write(header.encode("utf-8" if is_ascii and header.isascii() else "utf-8-sig"))
        for frame in frames:
            file.write(frame.write_csv(include_header=False, quote_style="non_numeric").encode())


def write_parquet_frames(path: Path, frames: Iterable["pl.DataFrame"]) -> None:
    """In parts beside `path`, which are then joined, as Polars cannot append to a file."""
    import polars as pl

    parts = []
    try:
        for number, frame in enumerate(frames):
            parts.append(path.with_name(f"{number}.part"))
            frame.write_parquet(parts[-1])
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)
    except pl.exceptions.PolarsError as error:
        raise QueryError(f"{path.name}: cannot be written ({error}); check the free space") from error


def _quoted(name: str) -> str:
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'


def _csv_frame(rows: list[FlatRow], kinds: Mapping[str, Any]) -> "pl.DataFrame":
    flat = {name: str if get_origin(kind) else kind for name, kind in kinds.items()}
    for name in (name for name, kind in flat.items() if kind is str):
        for row in rows:
            if (value := row.get(name)) is not None:
                row[name] = inert(as_text(value)) or None
    return frame_of(rows, flat)


class _Spool:
    """A table's rows in a file, to be read any number of times, in one batch or more."""

    def __init__(self, table: FlatTable, path: Path) -> None:
        self._path, self._batches, self.size = path, 0, 0
        rows = iter(table)
        with path.open("wb") as file:
            while (batch := list(islice(rows, _ROWS_AT_ONCE))) or not self._batches:
                pickle.dump(batch, file)
                self._batches += 1
                self.size += len(batch)

    def __iter__(self) -> Iterator[list[FlatRow]]:
        with self._path.open("rb") as file:
            for _ in range(self._batches):
                yield pickle.load(file)

    def rows(self) -> Iterator[FlatRow]:
        return chain.from_iterable(self)
