"""Documents by the values of a field, or by the periods of its dates."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array, Ragged, offsets_of, run_starts

from .column import DATE, NUMBER, UNITS, FieldColumn, Measures
from .dates import DAY

MOST_PERIODS = 100_000
_MOST_DAYS, _MOST_MONTHS = 62, 48  # past which the next larger unit is taken
_LONGEST = {"year": 366 * DAY, "month": 31 * DAY, "day": DAY}

_Labeller = Callable[[Array], list[str]]


@dataclass(frozen=True, slots=True)
class Grouping:
    kind: str
    labels: list[str]  # periods and numbers in order, texts with the commonest first
    codes: Ragged  # for each row from 0, the places of its labels; none for a row that is not allowed


@dataclass(frozen=True, slots=True)
class Memberships:
    """Pairs of a row and a group, sorted and without repeats. Labels are made only as they are asked for."""

    rows: Array
    groups: Array
    sizes: Array  # of each group
    labels: _Labeller


def memberships(column: FieldColumn, kind: str, qualifiers: Collection[str], allowed: Array) -> Memberships:
    cells = np.flatnonzero(allowed[column["row"]])
    if kind == DATE:
        cells, groups, count, labels = _by_period(column, column.scale(kind, qualifiers), qualifiers, cells)
    elif kind == NUMBER:
        cells, groups, count, labels = _by_number(column, column.scale(kind, qualifiers), cells)
    else:
        groups, count, labels = _by_text(column, cells)
    rows = column["row"][cells]
    if (rows[1:] <= rows[:-1]).any():
        pairs = np.sort(rows * max(count, 1) + groups)
        rows, groups = np.divmod(pairs[run_starts(pairs)], max(count, 1))
    return Memberships(rows, groups, np.bincount(groups, minlength=count), labels)


def grouping(column: FieldColumn, qualifiers: Collection[str], allowed: Array) -> Grouping:
    kind = column.kind_under(qualifiers)
    found = memberships(column, kind, qualifiers, allowed)
    order = np.arange(len(found.sizes)) if kind in (DATE, NUMBER) else np.argsort(-found.sizes, kind="stable")
    offsets = offsets_of(np.bincount(found.rows, minlength=len(allowed)))
    return Grouping(kind, found.labels(order), Ragged(offsets, order.argsort()[found.groups]))


def _by_text(column: FieldColumn, cells: Array) -> tuple[Array, int, _Labeller]:
    """Groups are numbered, and spelled, as they first come."""
    if not len(cells):
        return cells, 0, lambda some: []
    _, groups = column.key_ranks.among(cells)
    firsts = np.full(groups.max() + 1, len(cells))
    np.minimum.at(firsts, groups, np.arange(len(cells)))
    order = firsts.argsort()
    examples = cells[firsts[order]]
    return order.argsort()[groups], len(order), lambda some: column.texts.gather(examples[some]).to_list()


def _by_number(column: FieldColumn, scale: Measures, cells: Array) -> tuple[Array, Array, int, _Labeller]:
    """The values that are not numbers come last."""
    is_text = np.isnan(scale.values[cells])
    numbers, groups = scale.ranks.among(cells[~is_text])
    text_groups, texts, text_labels = _by_text(column, cells[is_text])

    def labels(some: Array) -> list[str]:
        others = some[some >= len(numbers)] - len(numbers)
        named = iter(text_labels(others) if len(others) else ())
        return [_number_label(numbers[at], scale) if at < len(numbers) else next(named) for at in some]

    cells = np.append(cells[~is_text], cells[is_text])
    return cells, np.append(groups, text_groups + len(numbers)), len(numbers) + texts, labels


def _number_label(number: float, scale: Measures) -> str:
    if abs(number) >= 1e15:  # so many digits would be read back as a code
        return np.format_float_scientific(number, trim="-")
    label = repr(float(number)).removesuffix(".0")
    # Among decimal commas, 1.234 would be read back as a thousand and more.
    return label.replace(".", ",") if scale.spelling == "comma" else label


def _by_period(
    column: FieldColumn, scale: Measures, qualifiers: Collection[str], cells: Array
) -> tuple[Array, Array, int, _Labeller]:
    """A date that is vaguer than the unit, as 2024 is among months, is in no period."""
    cells = cells[~np.isnan(scale.values[cells])]
    days, seconds = np.floor(scale.values[cells] / DAY).astype(np.int64), column["seconds"][cells]
    unit = next((each for each in UNITS if each in qualifiers), None) or _unit(days, seconds)
    exact = seconds <= _LONGEST[unit]
    if not exact.any():
        return cells[:0], cells[:0], 0, lambda some: []
    days, dtype = days[exact], f"M8[{unit[0].upper()}]"
    # Calendar arithmetic is slow, so it is done once for each day of the span.
    calendar = np.arange(days.min(), days.max() + 1).astype("M8[D]").astype(dtype)
    groups = (calendar - calendar[0]).astype(np.int64)
    if groups[-1] >= MOST_PERIODS:
        raise QueryError(
            f"the field {column.name!r} spans over {MOST_PERIODS:,} {unit}s; group it by {column.name}:year, "
            "or narrow it with `where=`"
        )
    first = calendar[0]
    return (
        cells[exact],
        groups[days - days.min()],
        int(groups[-1]) + 1,
        lambda some: list(map(str, first + some)),
    )


def _unit(days: Array, seconds: Array) -> str:
    """The finest that gives few periods, and that nine dates in ten are exact enough for."""
    if len(days):
        span, vaguest = days.max() - days.min(), np.quantile(seconds, 0.9, method="higher")
        if span < _MOST_DAYS and vaguest <= _LONGEST["day"]:
            return "day"
        if span < _MOST_MONTHS * 30.5 and vaguest <= _LONGEST["month"]:
            return "month"
    return "year"
