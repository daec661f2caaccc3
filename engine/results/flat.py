"""A flat table: rows of plain values, whose columns' types are settled once all have passed."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, get_origin

from kbindex.errors import QueryError

if TYPE_CHECKING:
    import polars as pl

FlatRow = dict[str, Any]

SEPARATOR = "; "  # of a list's items, where a cell holds only text
_LARGE = "an integer that a float would round"


class FlatTable:
    """Rows that are read once, as dictionaries. A missing key is an empty cell, and a new key a new column.

    `columns` gives the first columns and their types: `str`, `int`, `float`, `bool`, a `list[...]` of one
    of the first three, or `object` to go by the values. `optional` ones are left out if no row has them.
    """

    def __init__(
        self,
        rows: Iterable[FlatRow],
        columns: Mapping[str, Any] | None = None,
        optional: Collection[str] = (),
    ) -> None:
        self._rows, self._declared, self._optional = rows, dict(columns or {}), optional
        self._seen: dict[str, set[Any]] = {}

    def __iter__(self) -> Iterator[FlatRow]:
        declared, seen = self._declared, self._seen
        settled: set[str] = set()
        for row in self._rows:
            for name, value in row.items():
                if name not in settled:
                    seen.setdefault(name, set()).add(_kind(value))
                    if declared.get(name, object) is not object:
                        settled.add(name)
            yield row

    def kept(self) -> "FlatTable":
        """The same table in memory, where it can be read any number of times."""
        return FlatTable(list(self._rows), self._declared, self._optional)

    def types(self) -> dict[str, Any]:
        """Of all columns, in order. Ask once the rows have been read."""
        kinds = {n: k for n, k in self._declared.items() if n in self._seen or n not in self._optional}
        for name in (*kinds, *self._seen):
            if kinds.get(name, object) is object:
                kinds[name] = _common(self._seen.get(name, set()) - {None})
        return kinds

    def to_polars(self) -> "pl.DataFrame":
        """A Polars data frame, in which lists stay lists."""
        return frame_of(list(self), self.types())

    def to_pandas(self) -> Any:
        """A pandas data frame, in which integers stay integers beside missing values."""
        try:
            import pandas  # type: ignore[import-untyped]
        except ImportError as error:
            raise QueryError("pandas is not installed; `pip install pandas`, or use `to_polars`") from error
        rows, columns = list(self), {}
        for name, kind in self.types().items():
            values = _values(rows, name, kind)
            gaps = {int: "Int64", bool: "boolean"} if None in values else {}
            plain = {int: "int64", float: "float64", bool: "bool", str: "string"}
            columns[spelt(name)] = pandas.Series(values, dtype=(plain | gaps).get(kind, object))
        return pandas.DataFrame(columns)


def frame_of(rows: Sequence[FlatRow], kinds: Mapping[str, Any]) -> "pl.DataFrame":
    import polars as pl

    types: dict[Any, Any] = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean}
    types |= {list[kind]: pl.List(dtype) for kind, dtype in types.items()}  # type: ignore[valid-type]
    return pl.DataFrame(
        [pl.Series(spelt(name), _values(rows, name, kind), types[kind]) for name, kind in kinds.items()]
    )


def spelt(text: str) -> str:
    """With an escape for half of a surrogate pair, which no file can hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def as_text(value: Any) -> str:
    """Any value in one cell. A list's items are joined, and a mapping is JSON."""
    if isinstance(value, list | tuple):
        return SEPARATOR.join(map(as_text, value))
    if isinstance(value, dict | bool | None):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return spelt(str(value))


def _values(rows: Sequence[FlatRow], name: str, kind: Any) -> list[Any]:
    values = [row.get(name) for row in rows]
    if kind == list[str]:
        return [None if value is None else list(map(as_text, value)) for value in values]
    convert = as_text if kind is str else get_origin(kind) or kind
    return [None if value is None else convert(value) for value in values]


def _kind(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return None if value is None else str
    if isinstance(value, bool):
        return bool
    if isinstance(value, Integral):
        return int if (size := abs(int(value))) <= 2**53 else _LARGE if size < 2**63 else str
    return float if isinstance(value, Real) else list[str] if isinstance(value, list | tuple) else str


def _common(kinds: set[Any]) -> Any:
    """The one type that loses nothing of any of these."""
    if kinds and kinds <= {int, _LARGE}:
        return int
    return next(iter(kinds)) if len(kinds) == 1 else float if kinds == {int, float} else str
