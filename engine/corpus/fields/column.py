"""All the values of one field, which together settle its kind and how it spells numbers and dates."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property

from .blocks import collected
from .dates import DAY

if TYPE_CHECKING:
    import polars as pl

TEXT, NUMBER, DATE = "text", "number", "date"
SPELLINGS = {NUMBER: ("point", "comma"), DATE: ("dmy", "mdy")}
UNITS = "year", "month", "day"
QUALIFIERS = dict.fromkeys((*UNITS, *SPELLINGS[DATE]), DATE) | dict.fromkeys(SPELLINGS[NUMBER], NUMBER)
QUALIFIERS[TEXT] = TEXT
_DOUBTS = {
    NUMBER: "may have a decimal point or a decimal comma; write {0}:point or {0}:comma for the field, "
    "or save its numbers without separators of thousands",
    DATE: "may have the day or the month first; write {0}:dmy or {0}:mdy for the field, "
    "or save its dates as 2024-03-09",
}


class Ranks:
    """A column's values by their order, so that those of any cells are told apart with no sorting."""

    def __init__(self, values: Array) -> None:
        self._distinct, self._ranks = np.unique(values, return_inverse=True)

    def among(self, cells: Array) -> tuple[Array, Array]:
        """The sorted distinct values of some cells, and each cell's place there. NaN has none."""
        ranks, is_met = self._ranks[cells], np.zeros(len(self._distinct), np.bool_)
        is_met[ranks] = True
        return self._distinct[is_met & ~np.isnan(self._distinct)], (is_met.cumsum() - 1)[ranks]


@dataclass(frozen=True)
class Measures:
    """A column as numbers or as dates."""

    values: Array  # NaN for a cell that is something else
    spelling: str | None  # None if no value shows it
    others: Array  # the places of those cells

    @cached_property
    def ranks(self) -> Ranks:
        return Ranks(self.values)


class FieldColumn:
    """Its arrays have an item for each cell, in no set order. Each is read when it is first needed."""

    def __init__(self, name: str, cells: "pl.LazyFrame") -> None:
        self.name, self._cells = name, cells
        self._arrays: dict[str, Array] = {}
        self._scales: dict[tuple[str, str | None], Measures] = {}

    def __getitem__(self, member: str) -> Array:
        """`row`, or a member of `Cell`."""
        self._load(member)
        return self._arrays[member]

    def _load(self, *members: str) -> None:
        if missing := [member for member in members if member not in self._arrays]:
            self._arrays |= {each.name: each.to_numpy() for each in collected(self._cells.select(missing))}

    def rows_with(self, cells: Array, size: int) -> Array:
        """A mask of the rows that have any cell in a mask."""
        found = np.zeros(size, np.bool_)
        if (run := self._run) is not None:
            found[run] = cells
        else:
            found[self["row"].compress(cells)] = True
        return found

    @cached_property
    def _run(self) -> slice | Array | None:
        """The rows, if they rise and so have one cell each. A slice is the quickest to write to."""
        rows = self["row"]
        if not len(rows) or (rows[1:] <= rows[:-1]).any():
            return None
        return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows

    @cached_property
    def key_ranks(self) -> Ranks:
        return Ranks(self["key"])

    @cached_property
    def texts(self) -> "pl.Series":
        return collected(self._cells.select("value")).to_series()

    @cached_property
    def lower_texts(self) -> "pl.Series":
        return self.texts.str.to_lowercase()

    @cached_property
    def has_codes(self) -> bool:
        return bool(self["code"].any())

    @cached_property
    def _readable(self) -> dict[str, Array]:
        self._load("row", "code", "seconds", *SPELLINGS[NUMBER])
        numbers = ~(np.isnan(self["point"]) & np.isnan(self["comma"]))
        return {NUMBER: numbers, DATE: self["seconds"] > 0}

    def has(self, kind: str) -> bool:
        return bool(self._readable[kind].any())

    @cached_property
    def kind(self) -> str:
        """That of most of its values, so that an odd `n/a` changes nothing."""
        numbers, dates = self._readable[NUMBER], self._readable[DATE]
        # 2024 and 20240309 are both, and count as dates only in the company of dates.
        plainly_dates = (dates & ~numbers).any() or (self["seconds"] == DAY).all()
        if plainly_dates and 2 * dates.sum() > len(dates):
            return DATE
        return NUMBER if 2 * numbers.sum() > len(numbers) and not self.has_codes else TEXT

    def kind_under(self, qualifiers: Collection[str]) -> str:
        """The kind that the qualifiers ask for, or else its own."""
        for qualifier in qualifiers:
            if (kind := QUALIFIERS[qualifier]) != TEXT and not self.has(kind):
                raise QueryError(f"the field {self.name!r} holds no {kind}s; drop the :{qualifier}")
            return kind
        return self.kind

    def scale(self, kind: str, qualifiers: Collection[str] = ()) -> Measures:
        """A spelling among the qualifiers is taken for the values that could have either."""
        chosen = next((each for each in SPELLINGS[kind] if each in qualifiers), None)
        if (kind, chosen) not in self._scales:
            self._scales[kind, chosen] = self._settled(kind, chosen)
        return self._scales[kind, chosen]

    def _settled(self, kind: str, chosen: str | None) -> Measures:
        names = SPELLINGS[kind]
        self._load(*names)
        first, second = (self[name] for name in names)
        not_first, not_second = np.isnan(first), np.isnan(second)
        if chosen is None:
            shown = (not_second & ~not_first).any(), (not_first & ~not_second).any()
            if shown[0] != shown[1]:
                chosen = names[shown.index(True)]
            elif (doubtful := ~not_first & ~not_second & (first != second)).any():
                value, doubt = self.texts[int(doubtful.argmax())], _DOUBTS[kind].format(self.name)
                raise QueryError(f"the field {self.name!r} holds {value!r}, which {doubt}")
        values = (
            np.where(not_second, first, second) if chosen == names[1] else np.where(not_first, second, first)
        )
        return Measures(values, chosen, np.flatnonzero(not_first & not_second))
