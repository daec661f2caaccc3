"""One reader for each format of document. A reader takes a file's lines and gives its records."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from kbindex.errors import DocumentError
from kbindex.tables import column_key, read_table, why_not_text

from .records import MAX_CHARACTERS, TOO_LONG, Failure, Identifier, Record


@dataclass(frozen=True, slots=True)
class Fields:
    """Where a row keeps the parts of its document."""

    id: str | None  # None: `id` if the row has one, else the row's place in its file
    text: str
    spans: bool


Records = Iterator[Record | Failure]
Reader = Callable[[Iterator[str], str, Fields], Records]


def read_text(lines: Iterator[str], name: str, fields: Fields) -> Records:
    kept, length = [], 0
    for line in lines:
        length += len(line)
        if fault := why_not_text(line):
            raise DocumentError(fault)
        if length > MAX_CHARACTERS:
            raise DocumentError(TOO_LONG)
        kept.append(line)
    text = "".join(kept)
    if text.startswith(("%PDF-", "{\\rtf")):
        raise DocumentError("a PDF or RTF file, which kbindex does not read; save it as plain text")
    yield Record(name, text)


def read_lines(lines: Iterator[str], name: str, fields: Fields) -> Records:
    for place, line in _filled(lines, name):
        fault = why_not_text(line)
        yield Failure(place, fault) if fault else Record(place, line.rstrip("\r\n"))


def read_json_lines(lines: Iterator[str], name: str, fields: Fields) -> Records:
    for place, line in _filled(lines, name):
        try:
            row = why_not_text(line) or _object(_parse(line))
        except DocumentError as error:
            row = str(error)
        yield _record(row, place, fields)


def read_json(lines: Iterator[str], name: str, fields: Fields) -> Records:
    """An array of rows, a single row, or JSON Lines under another name."""
    first = next(lines, "")
    if is_json_row(first, fields):
        yield from read_json_lines(chain([first], lines), name, fields)
        return
    text = first + "".join(lines)
    if fault := why_not_text(text):
        raise DocumentError(fault)
    rows = _parse(text)
    for number, row in enumerate(rows if isinstance(rows, list) else [rows], 1):
        yield _record(_object(row), f"{name}:{number}", fields)


def read_separated(separator: str, lines: Iterator[str], name: str, fields: Fields) -> Records:
    required = [fields.id, fields.text] if fields.id else [fields.text]
    for number, row in read_table(lines, required, separator):
        yield _record(row, f"{name}:{number}", fields)


READERS: dict[str, Reader] = {
    "text": read_text,
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": partial(read_separated, ","),
    "tsv": partial(read_separated, "\t"),
}


def is_json_row(line: str, fields: Fields) -> bool:
    try:
        row = _object(_parse(line))
    except DocumentError:
        return False
    return not isinstance(row, str) and _field(row, fields.text) is not None


def _filled(lines: Iterator[str], name: str) -> Iterator[tuple[str, str]]:
    """The lines that are not blank, each with its place. A binary file fails once, not line by line."""
    for number, line in enumerate(lines, 1):
        if number == 1 and "\0" in line:
            raise DocumentError(why_not_text(line))
        if line.strip():
            yield f"{name}:{number}", line


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DocumentError(f"not valid JSON ({error}); correct it there") from error


def _object(value: Any) -> Mapping[str, Any] | str:
    return value if isinstance(value, dict) else 'not a JSON object; write each as {"id": ..., "text": ...}'


def _field(row: Mapping[str, Any], name: str) -> Any:
    if name in row:
        return row[name]
    return next((value for key, value in row.items() if column_key(key) == column_key(name)), None)


def _record(row: Mapping[str, Any] | str, place: str, fields: Fields) -> Record | Failure:
    """The document in a row, which is a string if its reader found a fault."""
    if isinstance(row, str):
        return Failure(place, row)
    given = _field(row, fields.id or "id")
    if given is None and fields.id:
        return Failure(place, f"no field {fields.id!r}; correct the row, or --id-field")
    identifier = _identifier(given, place)
    text = _field(row, fields.text)
    if not isinstance(text, str):
        return Failure(
            identifier, f"no text in the field {fields.text!r}; name the right one with --text-field"
        )
    if not fields.spans:
        return Record(identifier, text)
    try:
        return Record(identifier, text, _spans(_field(row, "mentions")))
    except DocumentError as error:
        return Failure(identifier, str(error))


def _identifier(given: Any, place: str) -> Identifier:
    if type(given) is int:
        return given
    return place if given is None else str(given).strip() or place


def _spans(mentions: Any) -> tuple[tuple[int, int], ...]:
    if isinstance(mentions, str):  # a table's cell
        mentions = _parse(mentions or "[]")
    if not isinstance(mentions, list) or not all(
        isinstance(mention, dict) and type(mention.get("start")) is type(mention.get("end")) is int
        for mention in mentions
    ):
        raise DocumentError('"mentions" is missing or malformed; write it as [{"start": 0, "end": 5}, ...]')
    return tuple((mention["start"], mention["end"]) for mention in mentions)
