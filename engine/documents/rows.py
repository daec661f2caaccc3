"""From a row of any table to its document."""

import ast
import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kbindex.errors import DocumentError
from kbindex.util.locks import cached_property
from kbindex.util.tables import column_key

from .fields import json_fields
from .records import MAX_CHARACTERS, TOO_LONG, Failure, Identifier, Record

EXACT_BELOW = 1e15  # spreadsheets keep 15 digits
SUBJECTS, ANNIF_SUBJECTS = "subjects", "subject_uris"
_BETWEEN_URIS = re.compile(r"[\s|]+|[;,](?=[\s<]|\w+://|urn:|$)|(?<=>)(?=<)")
_STARTS_AS_URI = re.compile(r"<|\w+://|urn:")


@dataclass(frozen=True)
class Fields:
    """Where a row keeps the parts of its document."""

    id: str | None  # None: `id` if the row has one, else the row's place in its file
    text: str
    spans: bool
    subjects: bool = False

    @property
    def required(self) -> list[str]:
        return [self.id, self.text] if self.id else [self.text]

    @cached_property
    def taken(self) -> frozenset[str]:
        """The keys of the columns that do not become fields."""
        others = ["mentions"] * self.spans + [SUBJECTS, ANNIF_SUBJECTS] * self.subjects
        return frozenset(map(column_key, [self.id or "id", self.text, *others]))


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DocumentError(f"not valid JSON ({error}); correct it there") from error


def as_object(value: Any) -> Mapping[str, Any] | str:
    """A JSON value as a row, or what is wrong with it."""
    return value if isinstance(value, dict) else 'not a JSON object; write each as {"id": ..., "text": ...}'


def parse_object(line: str) -> Mapping[str, Any] | str:
    try:
        return as_object(parse_json(line))
    except DocumentError as error:
        return str(error)


def field_of(row: Mapping[str, Any], name: str) -> Any:
    if name in row:
        return row[name]
    wanted = column_key(name)
    for key in row:
        if column_key(key) == wanted:
            return row[key]
    return None


def record_of(row: Mapping[str, Any] | str, place: str, fields: Fields) -> Record | Failure:
    """The document in a row, which is a string if its reader found a fault."""
    if isinstance(row, str):
        return Failure(place, row)
    given = field_of(row, fields.id or "id")
    if given is None and fields.id:
        return Failure(place, f"no field {fields.id!r}; correct the row, or `id_field=`")
    if isinstance(given, float) and abs(given) >= EXACT_BELOW:
        return Failure(place, f"the id {given} is a number that may have lost digits; store ids as text")
    identifier = _identifier(given, place)
    text = field_of(row, fields.text)
    if not isinstance(text, str):
        return Failure(
            identifier, f"no text in the field {fields.text!r}; name the right one with `text_field=`"
        )
    if len(text) > MAX_CHARACTERS:
        return Failure(identifier, TOO_LONG)
    try:
        others = _others(row, fields)
        if fields.subjects:
            listed = field_of(row, SUBJECTS)
            subjects = subjects_in(field_of(row, ANNIF_SUBJECTS) if listed is None else listed)
            return Record(identifier, text, subjects=subjects, fields=others)
        spans = _spans(field_of(row, "mentions")) if fields.spans else None
        return Record(identifier, text, spans, fields=others)
    except DocumentError as error:
        return Failure(identifier, str(error))


def _others(row: Mapping[str, Any], fields: Fields) -> dict[str, Any]:
    """The cells that are no part of the document. The pages that `kbindex text --json` prints are dropped."""
    taken = fields.taken
    others = {name: cell for name, cell in row.items() if column_key(name) not in taken}
    if not others:
        return others
    if isinstance(pages := others.get("pages"), list) and pages[:1] == [0]:
        del others["pages"]
    if isinstance(others.get("fields"), Mapping):
        others = {**others.pop("fields"), **others}
    return json_fields(others)


def subjects_in(cell: Any) -> tuple[str, ...] | None:
    """The URIs or labels in a list, or in a cell that spells one out or parts them by a separator."""
    if isinstance(cell, str):
        cell = cell.strip()
        if cell.startswith("[") and cell.endswith("]"):  # as JSON or Python writes a list
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                return subjects_in(ast.literal_eval(cell.replace("\\/", "/")))
        cell = _BETWEEN_URIS.split(cell) if _STARTS_AS_URI.match(cell) else re.split(r"[|;\n]", cell)
    if not isinstance(cell, Iterable):
        return None
    named = (each.get("uri") or each.get("label") if isinstance(each, Mapping) else each for each in cell)
    return tuple(filter(None, (str(each or "").strip().strip("<>") for each in named)))


def _identifier(given: Any, place: str) -> Identifier:
    if type(given) is int:
        return given
    if isinstance(given, float) and (given.is_integer() or math.isnan(given)):  # as data frames keep integers
        return place if math.isnan(given) else int(given)
    return place if given is None else str(given).strip() or place


def _spans(mentions: Any) -> tuple[tuple[int, int], ...]:
    if isinstance(mentions, str):  # a table's cell
        mentions = parse_json(mentions or "[]")
    if not isinstance(mentions, list) or not all(
        isinstance(mention, dict) and type(mention.get("start")) is type(mention.get("end")) is int
        for mention in mentions
    ):
        raise DocumentError('"mentions" is missing or malformed; write it as [{"start": 0, "end": 5}, ...]')
    return tuple((mention["start"], mention["end"]) for mention in mentions)
