"""A document's fields as JSON values, from the cells of any table."""

import math
import sys
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from kbindex.errors import DocumentError

_DEEPEST = 50
_LONGEST_VECTOR = 100  # a longer list of fractions is an embedding, which no one reads or filters by


def json_fields(cells: Mapping[Any, Any], depth: int = 0) -> dict[str, Any]:
    """Without the cells that are empty or have no heading."""
    named = ((str(name).strip(), _json_value(cell, depth)) for name, cell in cells.items())
    return {name: value for name, value in named if name and value is not None}


def _json_value(cell: Any, depth: int) -> Any:
    """None for what is empty, missing or binary."""
    if isinstance(cell, str):
        return str(cell) if cell.strip() else None
    if cell is None or isinstance(cell, bool):
        return cell
    if _is_missing(cell) or isinstance(cell, bytes | bytearray):
        return None
    if hasattr(cell, "dtype") and hasattr(cell, "tolist"):  # NumPy gives nanoseconds as a bare number
        return _json_value((cell.astype("M8[us]") if cell.dtype.kind == "M" else cell).tolist(), depth + 1)
    if isinstance(cell, Integral):
        return int(cell) if abs(int(cell)) < 2**63 else str(cell)
    if isinstance(cell, Real | Decimal):
        return float(cell) if math.isfinite(cell) else None
    if isinstance(cell, datetime) and cell.tzinfo is None and cell.time() == time():
        return cell.date().isoformat()  # as spreadsheets and data frames keep a plain date
    if isinstance(cell, date | time):
        return cell.isoformat()
    if not isinstance(cell, Iterable):
        return str(cell)
    if depth > _DEEPEST:
        raise DocumentError(f"a field is nested over {_DEEPEST} deep; flatten or remove it")
    if isinstance(cell, Mapping):
        return json_fields(cell, depth + 1) or None
    items = sorted(cell, key=str) if isinstance(cell, set | frozenset) else list(cell)
    if len(items) > _LONGEST_VECTOR and isinstance(_json_value(items[0], depth + 1), float):
        return None
    return [value for item in items if (value := _json_value(item, depth + 1)) is not None] or None


def _is_missing(cell: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (cell is pandas.NA or cell is pandas.NaT)
