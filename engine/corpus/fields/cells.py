"""One value of a field, with all that it could mean. Which meaning holds is for its column to settle."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple
from unicodedata import normalize

from .dates import DAY, counted_date, read_date
from .numbers import is_code, read_number

_LONGEST_TYPED = 80  # characters
_FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}
_DIGIT = re.compile(r"\d")


class Cell(NamedTuple):
    """A meaning that the value cannot have is NaN."""

    value: str
    key: int  # the same for texts that differ only in case and spacing
    code: bool = False
    point: float = math.nan  # as a number with a decimal point
    comma: float = math.nan
    dmy: float = math.nan  # as the start of a period, if the day comes first
    mdy: float = math.nan
    seconds: int = 0  # the period's length
    zone: int = 0


def folded(text: str) -> str:
    return normalize("NFC", _plain(text).casefold())


def _plain(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(_FULL_WIDTH)).split())


def cell_of(value: str | float, dated: bool = False) -> Cell:
    """A value that has a time is an instant. `dated` says that the field is named as one of dates."""
    text = printable(value.strip()) if isinstance(value, str) else json.dumps(value)
    plain = folded(text)
    key = int.from_bytes(blake2b(plain.encode(), digest_size=8).digest(), "little", signed=True)
    if len(plain) > _LONGEST_TYPED or not _DIGIT.search(plain):
        return Cell(text, key)
    if is_code(plain):
        return Cell(text, key, code=True)
    point, comma = read_number(_plain(text)) if isinstance(value, str) else (float(value),) * 2
    period = read_date(plain)
    if period is None and dated and (period := counted_date(comma if math.isnan(point) else point)):
        point = comma = math.nan
    if period is None:
        return Cell(text, key, False, point, comma)
    seconds = period.seconds if period.seconds >= DAY else 1
    return Cell(text, key, False, point, comma, *period[:2], seconds, period.zone or 0)


def printable(text: str) -> str:
    """Without halves of surrogate pairs, which Polars refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def leaves(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str | float]]:
    """Each item of a list comes under the list's name, and each member of an object as `name.member`."""
    for name, value in fields.items():
        if isinstance(value, list):
            for item in value:
                yield from leaves({name: item}, prefix)
        elif isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
