"""Documents as Python callers give them: strings, records, mappings and data frames."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from numbers import Integral
from typing import Any

from kbindex.errors import DocumentError
from kbindex.util.tables import column_key

from .records import DocumentOrigin, Failure, Identifier, Record, Records, Source
from .rows import Fields, field_of, record_of

# Data frames are not named, as neither pandas nor Polars is imported for this.
Texts = Iterable[str | Record | Failure | Mapping[str, Any]] | Mapping[Any, Any]

_FIELDS = Fields(None, "text", spans=False)
_NO_FILE = Source()

_Item = tuple[Identifier, bool, object]  # an id, whether the caller chose it, and a document


def as_records(documents: Texts) -> Records:
    """A document with no id goes by its position. What is not a document becomes a failure."""
    if isinstance(documents, str | bytes):
        raise TypeError(
            f"documents must be several texts, not one {type(documents).__name__}; put it in a list"
        )
    return (_record(*item) for item in _items(documents))


def as_pairs(pairs: Any) -> Iterable[tuple[Any, Any]]:
    """A mapping's items, or a table's columns `a` and `b`, or its only two. Anything else stays as it is."""
    columns = _columns(pairs, "a")
    if columns is None:
        return pairs.items() if isinstance(pairs, Mapping) or _is(pairs, "pandas", "Series") else pairs  # type: ignore[no-any-return]
    named = [column for name in "ab" if (column := field_of(columns, name)) is not None]
    if len(named) != 2 and len(named := list(columns.values())) != 2:
        raise DocumentError(f"a table of pairs needs the columns 'a' and 'b', but has {list(columns)}")
    return zip(*map(_values, named), strict=True)


def _items(documents: Any) -> Iterator[_Item]:
    if (columns := _columns(documents, _FIELDS.text)) is not None:
        return _rows(documents, columns)
    if _is(documents, "pandas", "Series"):
        return _labelled(documents, _values(documents))
    if isinstance(documents, Mapping):
        if {"id", _FIELDS.text} <= {column_key(str(key)) for key in documents}:  # a single row
            return _labelled(None, [documents])
        return ((_identifier(key), True, document) for key, document in documents.items())
    return _labelled(None, documents)


def _columns(table: Any, name: str) -> dict[str, Any] | None:
    """Those of a data frame, or of a mapping that has a whole column under `name`, by their headings."""
    if _is(table, "polars", "LazyFrame"):
        table = table.collect()
    if _is(table, "polars", "DataFrame"):
        table = table.to_dict()
    elif not _is(table, "pandas", "DataFrame"):
        cell = table.get(name) if isinstance(table, Mapping) else None
        if not isinstance(cell, Iterable) or isinstance(cell, str | bytes | Mapping):
            return None
    named = [(str(heading), column) for heading, column in table.items()]
    if len({column_key(heading) for heading, _ in named}) < len(named):
        raise DocumentError("two columns of the table have the same name; rename one")
    return dict(named)


def _rows(table: Any, columns: dict[str, Any]) -> Iterator[_Item]:
    if len(columns) == 1 and field_of(columns, "id") is None:
        columns = {_FIELDS.text: next(iter(columns.values()))}
    if (texts := field_of(columns, _FIELDS.text)) is None:
        raise DocumentError(f"no column is named 'text' among {list(columns)}; rename the one with the texts")
    # In a mapping, what is not as long as the texts is no column, and holds for every row.
    kept = {
        name: _values(column)
        for name, column in columns.items()
        if column_key(name) in _FIELDS.taken or _is_beside(column, texts)
    }
    shared = {name: value for name, value in columns.items() if name not in kept}
    rows = (dict(zip(kept, row, strict=True)) | shared for row in zip(*kept.values(), strict=True))
    return _labelled(table, rows)


def _is_beside(column: Any, texts: Any) -> bool:
    if not isinstance(column, Iterable) or isinstance(column, str | bytes | Mapping):
        return False
    return not (isinstance(column, Sized) and isinstance(texts, Sized)) or len(column) == len(texts)


def _labelled(table: Any, documents: Iterable[object]) -> Iterator[_Item]:
    """With the labels that pandas has for them, or else their positions."""
    if not _is(table, "pandas", "DataFrame", "Series"):
        return ((position, False, document) for position, document in enumerate(documents))
    # Integers with no name are the row numbers that pandas makes up, and every table has the same.
    chosen = table.index.name is not None or table.index.dtype.kind not in "iu"
    return ((_identifier(label), chosen, each) for label, each in zip(table.index, documents, strict=True))


def _values(column: Any) -> Iterable[object]:
    """With None for each of the ways in which pandas marks a missing value."""
    if _is(column, "pandas", "Series"):
        return (None if missing else value for value, missing in zip(column, column.isna(), strict=True))
    return (each if isinstance(each, int) or not isinstance(each, Integral) else int(each) for each in column)


def _is(value: object, library: str, *classes: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


def _identifier(key: object) -> Identifier:
    return int(key) if isinstance(key, Integral) else str(key)


def _record(name: Identifier, chosen: bool, document: object) -> Record | Failure:
    if isinstance(document, Record | Failure):
        return replace(document, id=name) if chosen else document
    if isinstance(document, str):
        return Record(name, document, origin=None if chosen else DocumentOrigin(_NO_FILE, name))
    if not isinstance(document, Mapping):
        return Failure(name, f"a {type(document).__name__} is not a text; give a str or a Record")
    row = {str(key): value for key, value in document.items()}
    found = record_of(row, "", _FIELDS)  # whose id is empty if the row gives none
    if isinstance(found, Record):
        origin = None if chosen else DocumentOrigin(_NO_FILE, name)
        return Record(name, found.text, origin=origin, fields=found.fields) if found.id == "" else found
    fault = (
        found.error if isinstance(field_of(row, _FIELDS.text), str) else "no text under 'text'; fill it in"
    )
    return Failure(name if found.id == "" else found.id, fault)
