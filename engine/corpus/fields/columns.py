"""The fields of a corpus by name: filter by them, group by them, and sum them up."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from ...results.fields import FieldSummary, ValueCount
from ..search.views import CorpusView
from ..storage.snapshot import Snapshot
from .blocks import collected, open_cells
from .cells import folded, printable
from .column import DATE, QUALIFIERS, SPELLINGS, TEXT, FieldColumn
from .conditions import meeting, warn_of_others
from .groups import Grouping, grouping, memberships

_SIGN = re.compile(r"!=|<=|>=|==?|<|>")
_NAMES_LISTED = 50

__all__ = ["Grouping", "grouped", "latest_dates", "rows_where", "summaries", "warn_of_ambiguity"]


def rows_where(view: CorpusView, conditions: Sequence[str]) -> Array:
    """A mask of the live rows that meet every condition. `!=` passes exactly those that `=` does not."""
    passing = view.inverted.live.copy()
    for condition in conditions:
        column, qualifiers, sign, value = _parsed(view, condition)
        met = column.rows_with(
            meeting(column, qualifiers, "=" if sign == "!=" else sign, value), len(passing)
        )
        passing &= ~met if sign == "!=" else met
    return passing


def grouped(view: CorpusView, field: str, allowed: Array) -> Grouping:
    """The allowed rows by a field, such as `source` or `date:month`. `FIELD=label` selects each group."""
    if (named := _named(view, field)) is None:
        raise QueryError(f"no field is named {field!r}; {_listing(view)}")
    column, qualifiers = named
    found = grouping(column, qualifiers, allowed)
    if found.kind == DATE:
        warn_of_others(column, column.scale(DATE, qualifiers), DATE)
    return found


def summaries(view: CorpusView, allowed: Array, top: int) -> list[FieldSummary]:
    """Those that any allowed row has, the commonest first. One with ambiguous values is listed as text."""
    found = [_summary(column, allowed, top) for column in _columns(view).values()]
    return sorted((each for each in found if each.documents), key=lambda each: -each.documents)


def latest_dates(view: CorpusView) -> Array | None:
    """Each row's field `date`, with the undated lowest. None if that field is missing or ambiguous."""
    column = _columns(view).get("date")
    if column is None or not column.has(DATE):
        return None
    dates = np.full(len(view.inverted.live), -np.inf)
    try:
        np.fmax.at(dates, column["row"], column.scale(DATE).values)
    except QueryError:
        return None
    return dates


def _summary(column: FieldColumn, allowed: Array, top: int) -> FieldSummary:
    kind, is_allowed = column.kind, allowed[column["row"]]
    try:
        found = memberships(column, kind, (), allowed)
    except QueryError as error:
        logging.getLogger(__name__).warning("Listed as text: %s", error)
        kind, found = TEXT, memberships(column, TEXT, (), allowed)
    distinct = len(found.sizes)
    shown = np.arange(distinct) if kind == DATE else np.argsort(-found.sizes, kind="stable")[:top]
    if kind == DATE:
        distinct = len(column.scale(DATE).ranks.among(np.flatnonzero(is_allowed))[0])
    values = tuple(map(ValueCount, found.labels(shown), found.sizes[shown].tolist()))
    return FieldSummary(
        column.name, kind, int(np.count_nonzero(column.rows_with(is_allowed, len(allowed)))), distinct, values
    )


def warn_of_ambiguity(snapshot: Snapshot) -> None:
    """Tell whoever adds documents, who can still save them in a plainer way."""
    if (cells := open_cells(snapshot, snapshot.live_mask())) is None:
        return
    import polars as pl

    differ = (
        ((pl.col(first) - pl.col(second)).abs().fill_nan(0) > 0) for first, second in SPELLINGS.values()
    )
    names = collected(cells.filter(pl.any_horizontal(differ)).select(pl.col("field").unique())).to_series()
    suspects = set(map(folded, names))
    for key, column in _columns_of(snapshot).items() if suspects else ():
        try:
            if key in suspects and column.kind != TEXT:
                column.scale(column.kind)
        except QueryError as error:
            logging.getLogger(__name__).warning("Stored, but ambiguous: %s", error)


def _columns_of(snapshot: Snapshot) -> dict[str, FieldColumn]:
    """By their folded names, in order. Headings that differ only in case are one field."""
    if (cells := open_cells(snapshot, snapshot.live_mask())) is None:
        return {}
    import polars as pl

    spellings = defaultdict(list)
    for name in sorted(collected(cells.select(pl.col("field").unique())).to_series()):
        spellings[folded(name)].append(name)
    return {
        key: FieldColumn(
            names[-1], cells.filter(pl.any_horizontal(pl.col("field") == each for each in names))
        )
        for key, names in sorted(spellings.items())
    }


def _columns(view: CorpusView) -> dict[str, FieldColumn]:
    return view.kept("fields", lambda: _columns_of(view.snapshot))


def _named(view: CorpusView, written: str) -> tuple[FieldColumn, list[str]] | None:
    """A field and the qualifiers after it, as in `date:dmy:month`. Its own name may hold colons."""
    name, columns, qualifiers = folded(printable(written)), _columns(view), []
    while name not in columns:
        name, _, qualifier = name.rpartition(":")
        if qualifier not in QUALIFIERS:
            return None
        qualifiers.append(qualifier)
    return columns[name], qualifiers


def _parsed(view: CorpusView, condition: str) -> tuple[FieldColumn, list[str], str, str]:
    """A name or a value may hold a sign too, so the first that follows a field's name counts."""
    signs = list(_SIGN.finditer(condition))
    for sign in signs:
        if named := _named(view, condition[: sign.start()]):
            value = condition[sign.end() :].strip()
            # As in `=>` and `<>`. A text may begin so, but is not put in order by it.
            if value and not (value[0] in "<>=" and (sign[0] != "=" or named[0].kind != TEXT)):
                return *named, sign[0].replace("==", "="), value
            break
    else:
        if signs and (name := condition[: signs[0].start()].strip()):
            raise QueryError(f"no field is named {name!r}, in {condition!r}; {_listing(view)}")
    raise QueryError(
        f"{condition!r} is not a condition; write FIELD=VALUE, or use !=, <, <=, > or >=; {_listing(view)}"
    )


def _listing(view: CorpusView) -> str:
    names = [repr(column.name) for column in _columns(view).values()]
    if not names:
        return "this corpus has no fields, so add its documents again from files that have them"
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return f"the fields are {', '.join(names[:_NAMES_LISTED])}{more}"
