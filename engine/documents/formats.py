"""The formats that are read line by line. A reader takes a file's text and gives its records."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from kbindex.errors import DocumentError
from kbindex.util.tables import NOT_TEXT, column_key, read_table, why_not_text

from .records import MAX_CHARACTERS, TOO_LONG, Failure, Record, Records
from .rows import Fields, as_object, field_of, parse_json, parse_object, record_of
from .streams import DecodedStream

_LONGEST_JSON = 200_000_000  # an array is parsed whole
_JSON_TOO_LONG = f"a JSON file of over {_LONGEST_JSON:,} characters; save it as JSON Lines"
_OPENS_ARRAY = re.compile(r"\s*\[\s*(\{|$)")
_PIECES_SKIPPED = 10  # of a line past the limit, in search of its end
_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|sum|average|count)\W*|.+ total", re.IGNORECASE)
_PASSED_OVER = "%r: rows with no text that seem to hold totals or units were left out (%s, from line %d)"


def read_text(text: DecodedStream, name: str, fields: Fields) -> Records:
    yield Record(name, text.whole(MAX_CHARACTERS, TOO_LONG))


def read_lines(text: DecodedStream, name: str, fields: Fields) -> Records:
    for place, line, fault in _filled(text, name):
        yield Failure(place, fault) if fault else Record(place, line.rstrip("\r\n"))


def read_json_lines(text: DecodedStream, name: str, fields: Fields) -> Records:
    if _OPENS_ARRAY.match(text.first_line):
        yield from read_json(text, name, fields)
        return
    for place, line, fault in _filled(text, name):
        yield record_of(fault or parse_object(line), place, fields)


def read_json(text: DecodedStream, name: str, fields: Fields) -> Records:
    """An array of rows, a single row, or JSON Lines under another name."""
    if is_json_row(text.first_line, fields):
        yield from read_json_lines(text, name, fields)
        return
    rows = parse_json(text.whole(_LONGEST_JSON, _JSON_TOO_LONG))
    for number, row in enumerate(rows if isinstance(rows, list) else [rows], 1):
        yield record_of(as_object(row), f"{name}:{number}", fields)


def read_separated(separator: str, text: DecodedStream, name: str, fields: Fields) -> Records:
    spellings: dict[str, str] = {}
    below_header = False
    asides: list[int] = []

    def key(cell: str) -> str:
        if not below_header:
            spellings.setdefault(column_key(cell), cell.strip())
        return column_key(cell)

    for number, row in read_table(text.lines(), fields.required, separator, key):
        below_header = True
        spelled = row if isinstance(row, str) else {spellings[each]: cell for each, cell in row.items()}
        if isinstance(spelled, str) or not _is_aside(spelled, fields):
            yield record_of(spelled, f"{name}:{number}", fields)
        else:
            asides.append(number)
    if asides:
        logging.getLogger(__name__).warning(_PASSED_OVER, name, f"{len(asides):,} in all", asides[0])


def _is_aside(row: Mapping[str, str], fields: Fields) -> bool:
    """Whether a row has no text, and either an empty id or a label such as "Total"."""
    if (field_of(row, fields.text) or "").strip():
        return False
    identifier, label = field_of(row, fields.id or "id"), next(filter(None, map(str.strip, row.values())), "")
    return (identifier is not None and not identifier.strip()) or bool(_TOTAL.fullmatch(label[:200]))


READERS: dict[str, Callable[[DecodedStream, str, Fields], Records]] = {
    "text": read_text,
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": partial(read_separated, ","),
    "tsv": partial(read_separated, "\t"),
}


def is_json_row(line: str, fields: Fields) -> bool:
    row = parse_object(line)
    return not isinstance(row, str) and field_of(row, fields.text) is not None


def _filled(text: DecodedStream, name: str) -> Iterator[tuple[str, str, str | None]]:
    """The lines that are not blank, with place and fault. A binary file fails once, not line by line."""
    if "\0" in text.first_line:
        raise DocumentError(NOT_TEXT)
    lines = text.lines()
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_CHARACTERS:
            yield f"{name}:{number}", "", TOO_LONG
            _skip_rest(line, lines, number)
        elif line.strip():
            yield f"{name}:{number}", line, why_not_text(line)


def _skip_rest(piece: str, lines: Iterator[str], number: int) -> None:
    for _ in range(_PIECES_SKIPPED):
        if len(piece) <= MAX_CHARACTERS or piece.endswith(("\n", "\r")):
            return
        piece = next(lines, "")
    raise DocumentError(f"line {number} has no end in sight, so nothing after it was read; remove that line")
