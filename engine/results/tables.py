"""How results flatten to rows, for files and data frames alike.

A dataclass gives a column for each field, and a nested one adds its own under a prefix. A tuple is a list in
one cell, unless `LAYOUTS` gives each of its items a row. A mapping gives a column for each key.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from .flat import FlatRow, FlatTable

Fill = Callable[[FlatRow, Any], None]  # puts a value into a row


@dataclass(frozen=True)
class TableLayout:
    """Where a result departs from the rule."""

    each: tuple[str, ...] = ()  # tuples whose items are rows. If several, the column `item` tells them apart
    names: Mapping[str, str] = field(default_factory=dict)  # a field's column or prefix; "" for no prefix
    without: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()  # fields whose columns appear only if some row has them
    wording: str = ""  # in a list. By default its first field


# By name, since the results import this module.
LAYOUTS = {
    "Cluster": TableLayout(each=("documents",), names={"documents": "id"}),
    "Compared": TableLayout(names={"result": ""}),
    "DuplicateGroup": TableLayout(each=("duplicates",), names={"id": "group", "duplicates": ""}),
    "Edge": TableLayout(names={"source": "source_node", "target": "target_node"}),
    "Entity": TableLayout(each=("facts",), names={"facts": ""}),
    "Explanation": TableLayout(without=("matches",)),
    "Fact": TableLayout(names={"uri": "value_uri"}),
    "FieldSummary": TableLayout(each=("values",), names={"values": ""}),
    "Hit": TableLayout(names={"explanation": ""}, optional=("explanation",)),
    "KeyphraseGraph": TableLayout(each=("nodes", "edges")),
    "LookupMention": TableLayout(wording="{0.text}"),
    "Match": TableLayout(wording="{0.a} ~ {0.b} ({0.via})"),
    "Mention": TableLayout(names={"confidence": ""}),
    "Node": TableLayout(names={"id": "node"}),
    "Occurrences": TableLayout(each=("by",), names={"by": ""}, optional=("by",)),
    "Part": TableLayout(wording="{0.name} {0.contribution:.4f}"),
    "Sense": TableLayout(names={"text": "label"}),
    "Similarity": TableLayout(names={"explanation": ""}, optional=("explanation",)),
    "Subject": TableLayout(names={"evidence": ""}),
    "Topics": TableLayout(each=("topics", "concepts", "keywords", "senses"), without=("graph",)),
    "ValueCount": TableLayout(names={"documents": "value_documents"}),
}


def table_of(results: Iterable[Any], kind: type | None = None) -> FlatTable:
    """The rows of some results. Their class, `kind`, gives the columns even if there are none."""
    if kind is None:
        results = list(results)
        kind = next(map(type, results), None)
    plan = _Plan(kind)
    return FlatTable((row for result in results for row in plan.rows(result)), plan.columns, plan.optional)


def table_of_documents(
    documents: Iterable[tuple[str | int, Any, Mapping[str, Any]]], kind: type | None = None
) -> FlatTable:
    """The rows of each document's id, result or tuple of results, and fields. An empty tuple has none."""
    if kind is None:
        documents = list(documents)
        kind = next((type(item) for _, found, _ in documents for item in _items(found)), None)
    plan = _Plan(kind)
    key, prefix = ("query", "query_") if "id" in plan.columns else ("id", "")
    plan.columns.setdefault(key, object)
    columns = {key: object, **plan.columns}

    def rows() -> Iterator[FlatRow]:
        for name, found, own in documents:
            shared = {plan.column_of(prefix + heading, prefix): value for heading, value in own.items()}
            for item in _items(found):
                for row in plan.rows(item):
                    yield {key: name, **row, **shared}

    return FlatTable(rows(), columns, plan.optional)


def _items(found: Any) -> tuple[Any, ...]:
    return found if isinstance(found, tuple) else (found,)


class FieldColumns:
    """The columns that documents' own fields get, beside some `fixed` ones."""

    def __init__(self, fixed: Collection[str]) -> None:
        self._fixed = fixed
        self._given: dict[tuple[str, str], str] = {}

    def column_of(self, heading: str, owner: str = "") -> str:
        """A field keeps its name, unless that is taken in any case of letters."""
        if (owner, heading) not in self._given:
            name, taken = heading, {name.lower() for name in (*self._fixed, *self._given.values())}
            while not name or name.lower() in taken:
                name = f"field_{name}"
            self._given[owner, heading] = name
        return self._given[owner, heading]


class _Plan:
    """The columns of one class of results, and the functions that fill them."""

    def __init__(self, kind: type | None) -> None:
        self.columns: dict[str, Any] = {}
        self.optional: set[str] = set()
        self.column_of = FieldColumns(self.columns).column_of
        self._lists: list[tuple[str, Fill]] = []
        self._fill = self._dataclass(kind, "", False) if kind else _nothing

    def rows(self, result: Any) -> list[FlatRow]:
        """A result whose lists are all empty still has one."""
        shared: FlatRow = {}
        self._fill(shared, result)
        rows = []
        for name, fill in self._lists:
            for item in getattr(result, name):
                rows.append(row := dict(shared))
                if len(self._lists) > 1:
                    row["item"] = name.removesuffix("s")
                fill(row, item)
                if name == "edges":
                    row["text"] = f"{result.nodes[item.source].text} -> {result.nodes[item.target].text}"
        return rows or [shared]

    def _dataclass(self, kind: type, prefix: str, optional: bool) -> Fill:
        layout, fills = _layout(kind), list[tuple[str, Fill]]()
        if len(layout.each) > 1:
            self.columns["item"] = str
        hints = [(name, hint) for name, hint in _hints(kind).items() if name not in layout.without]
        for name, hint in sorted(hints, key=lambda pair: is_dataclass(pair[1])):
            column = prefix + layout.names.get(name, "" if len(layout.each) > 1 else name)
            rare = optional or name in layout.optional
            if name in layout.each:
                self._lists.append((name, self._value(get_args(hint)[0], column, rare)))
            elif get_origin(hint) in (dict, Mapping):
                fills.append((name, self._fields if name == "fields" else _spread))
            else:
                fills.append((name, self._value(hint, column, rare)))

        def fill(row: FlatRow, result: Any) -> None:
            for name, put in fills:
                if (value := getattr(result, name)) is not None:
                    put(row, value)

        return fill

    def _value(self, hint: Any, column: str, optional: bool) -> Fill:
        if isinstance(hint, type) and is_dataclass(hint):
            return self._dataclass(hint, column and f"{column}_", optional)
        if optional:
            self.optional.add(column)
        if get_origin(hint) is not tuple:
            self.columns[column] = hint if hint in (str, int, float, bool) else object
            return lambda row, value: row.__setitem__(column, value)
        item = get_args(hint)[0]
        self.columns[column] = list[item] if item in (int, float) else list[str]  # type: ignore[valid-type]
        return partial(_listed, column, item if item in (int, float) else _wording(item))

    def _fields(self, row: FlatRow, own: Mapping[str, Any]) -> None:
        for heading, value in own.items():
            if heading != "title" or row.get("title") != value:  # a hit has its title already
                row[self.column_of(heading)] = value


def _layout(kind: type) -> TableLayout:
    return LAYOUTS.get(kind.__name__) or TableLayout()


@cache
def _hints(kind: type) -> dict[str, Any]:
    """The type of each field, without its None."""
    hints = get_type_hints(kind)
    for name, hint in hints.items():
        if isinstance(hint, UnionType) and len(rest := set(get_args(hint)) - {NoneType}) == 1:
            hints[name] = rest.pop()
    return {each.name: hints[each.name] for each in fields(kind)}


def _wording(item: Any) -> Callable[[Any], str]:
    if isinstance(item, type) and is_dataclass(item):
        return (_layout(item).wording or f"{{0.{fields(item)[0].name}}}").format
    return (lambda span: "-".join(map(str, span))) if get_origin(item) is tuple else str


def _listed(column: str, convert: Callable[[Any], Any], row: FlatRow, items: Iterable[Any]) -> None:
    row[column] = list(map(convert, items))


def _spread(row: FlatRow, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, tuple) and len(value) == 2:  # an interval
            row[f"{name}_low"], row[f"{name}_high"] = value
        else:
            row[name] = value


def _nothing(row: FlatRow, result: Any) -> None:
    pass
