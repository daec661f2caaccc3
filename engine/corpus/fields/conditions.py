"""Which cells of a column meet a condition."""

import logging
import math
import operator
from collections.abc import Collection

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from .cells import Cell, cell_of, folded
from .column import DATE, NUMBER, TEXT, FieldColumn, Measures
from .dates import read_date

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_EXAMPLES = {NUMBER: "1234.5", DATE: "2024-03-09, 2024-03 or 2024"}


def meeting(column: FieldColumn, qualifiers: Collection[str], sign: str, value: str) -> Array:
    """A mask of the cells. `sign` is `=` or an order."""
    wanted = cell_of(value)
    kind = _kind(column, qualifiers, sign, wanted)
    if kind == TEXT and sign == "=":
        return np.asarray(column["key"] == wanted.key)
    if kind == TEXT:
        return np.asarray(_ORDERS[sign](column.lower_texts, wanted.value.lower()).to_numpy())
    if not _can_be(wanted, kind):
        if sign == "=" and (same := np.asarray(column["key"] == wanted.key)).any():  # such as `n/a`
            return same
        raise QueryError(
            f"the field {column.name!r} holds {kind}s, and {value!r} is not one; "
            f"write it as {_EXAMPLES[kind]}"
        )
    scale = column.scale(kind, qualifiers)
    if sign != "=":
        warn_of_others(column, scale, kind)
    if kind == DATE:
        return _in_period(column, scale, sign, wanted)
    use_comma = math.isnan(wanted.point) or (scale.spelling == "comma" and not math.isnan(wanted.comma))
    return np.asarray(
        _ORDERS.get(sign, operator.eq)(scale.values, wanted.comma if use_comma else wanted.point)
    )


def warn_of_others(column: FieldColumn, scale: Measures, kind: str) -> None:
    if len(scale.others):
        logging.getLogger(__name__).warning(
            "The field %r has values that are not %ss, such as %r. These were passed over (%s in all)",
            *(column.name, kind, column.texts[int(scale.others[0])][:80], f"{len(scale.others):,}"),
        )


def _can_be(cell: Cell, kind: str) -> bool:
    return cell.seconds > 0 if kind == DATE else not (math.isnan(cell.point) and math.isnan(cell.comma))


def _kind(column: FieldColumn, qualifiers: Collection[str], sign: str, wanted: Cell) -> str:
    """How to compare. A number or a date is never put in order as text, where 9 would follow 10."""
    kind = column.kind_under(qualifiers)
    if kind != TEXT or sign == "=" or TEXT in qualifiers or column.has_codes:
        return kind
    possible = [each for each in (NUMBER, DATE) if _can_be(wanted, each)]
    if possible and not any(map(column.has, possible)):
        raise QueryError(
            f"the field {column.name!r} holds text, such as {column.texts[0][:80]!r}, which cannot be "
            f"compared with {wanted.value!r}; save its values as {_EXAMPLES[possible[-1]]}"
        )
    return next(filter(column.has, possible), TEXT)


def _in_period(column: FieldColumn, scale: Measures, sign: str, wanted: Cell) -> Array:
    """A date that is itself a period, such as 2024, must meet the condition from its start to its end."""
    period = read_date(folded(wanted.value))
    assert period is not None
    readings = {each for each in period[:2] if not math.isnan(each)}
    if len(readings) > 1 and scale.spelling is None:
        raise QueryError(
            f"{wanted.value!r} may have the day or the month first, and the field {column.name!r} does not "
            "show which; write it as 2024-03-09"
        )
    start = readings.pop() if len(readings) == 1 else getattr(wanted, scale.spelling or "")
    starts = scale.values if period.zone is None else scale.values - column["zone"] + period.zone
    end = start + period.seconds
    if sign in (">", ">="):
        return np.asarray(starts >= (end if sign == ">" else start))
    before = starts + column["seconds"] <= (start if sign == "<" else end)
    return np.asarray(before & (starts >= start) if sign == "=" else before)
