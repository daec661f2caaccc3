"""The files of a labelled set, as rows that know where they stand."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kbindex.errors import DocumentError
from kbindex.util.tables import column_key, read_table

from ..documents.encodings import UNICODE, USUAL
from ..documents.rows import parse_object
from ..documents.side_files import lines_of, naming

EVERY_SPLIT = "all"


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    fields: Mapping[str, Any]

    def error(self, fault: str) -> DocumentError:
        return DocumentError(f"{self.place}: {fault}")

    def label(self, field: str) -> str | None:
        value = self.fields.get(field)
        return None if value is None else str(value).strip() or None

    def name(self, field: str) -> str:
        if (name := self.label(field)) is None:
            raise self.error(f"{field!r} is missing or empty; fill it in, or remove the row")
        return name

    def number(self, field: str) -> float:
        try:
            number = float(self.name(field))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(f"the {field} {self.name(field)!r} is not a number; write it as 3 or 0.75")
        return number


def table_rows(path: Path, columns: Sequence[str]) -> list[Row]:
    lines = _lines(path, USUAL)
    with naming(path):
        found = list(read_table(iter(lines), columns, "\t"))
    return _checked(path, found)


def json_rows(path: Path) -> list[Row]:
    return _checked(path, list(_objects(_lines(path, UNICODE))))


def in_split(rows: list[Row], split: str | None, path: Path) -> tuple[list[Row], str | None]:
    """The rows of some splits, joined by commas, and their name. By default `test`, if there are splits."""
    splits = [(row.label("split") or "").casefold() for row in rows]
    known = sorted(set(splits) - {""})
    if split is None and not known:
        return rows, None
    wanted = [column_key(name) for name in ("test" if split is None else split).split(",")]
    if EVERY_SPLIT in wanted:
        return rows, EVERY_SPLIT
    for name in wanted:
        if name not in known:
            raise DocumentError(f"{path}: no split {name!r}; choose from {', '.join([*known, EVERY_SPLIT])}")
    return [row for row, name in zip(rows, splits, strict=True) if name in wanted], ",".join(wanted)


def _lines(path: Path, encodings: Sequence[str]) -> list[str]:
    if not path.is_file():
        raise DocumentError(f"{path}: no such file; give the folder of a set that is laid out for this task")
    with naming(path):
        return list(lines_of(path, encodings))


def _objects(lines: list[str]) -> Iterator[tuple[int, Mapping[str, Any] | str]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            row = parse_object(line)
            yield number, row if isinstance(row, str) else {column_key(key): row[key] for key in row}


def _checked(path: Path, found: Sequence[tuple[int, Mapping[str, Any] | str]]) -> list[Row]:
    """One bad row stops the run, since a score on the rest would pass for the whole set's."""
    rows = []
    for number, fields in found:
        if isinstance(fields, str):
            raise DocumentError(f"{path}:{number}: {fields}")
        rows.append(Row(f"{path}:{number}", fields))
    if not rows:
        raise DocumentError(f"{path}: no rows; add some")
    return rows
