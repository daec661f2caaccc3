"""Wikidata's statements: which of them hold, and their values as RDF writes them."""

import calendar
import re
from datetime import date
from decimal import Decimal

from msgspec import Struct, field

from ..records import POINT, XSD

ENTITY = "http://www.wikidata.org/entity/"
DIRECT = "http://www.wikidata.org/prop/direct/"

_EARTH, _JULIAN = "/Q2", "/Q1985786"
_YEAR, _MONTH = 9, 10  # Wikidata's precisions; lower ones are decades, centuries and so on
_TIME = re.compile(r"([+-]?\d+)-(\d\d)-(\d\d)T")
_AMOUNT = re.compile(r"[+-]?\d+(\.\d+)?")
_DAYS_IN_400_YEARS = 146_097
_DAYS = (0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

Literal = tuple[str, str]  # a value and the IRI of its type


class Value(Struct, gc=False):
    """The fields of every type of value. The decoder skips those that are not named."""

    entity_type: str = field(default="", name="entity-type")
    number: int = field(default=0, name="numeric-id")
    id: str = ""
    time: str = ""
    precision: int | float | str | None = None
    calendarmodel: str = ""
    amount: str | float = ""
    unit: str = "1"
    latitude: float | str | None = None
    longitude: float | str | None = None
    globe: str | None = None


class DataValue(Struct, gc=False):
    value: Value | str | None = None


class Snak(Struct, gc=False):
    datavalue: DataValue | None = None  # absent for "unknown value" and "no value"


class Statement(Struct, gc=False):
    mainsnak: Snak
    rank: str = "normal"


def truthy(statements: list[Statement]) -> list[Value]:
    """The values of the preferred statements, or else of the normal ones, less plain strings."""
    preferred: list[Value] | None = None
    normal: list[Value] = []
    for statement in statements:
        if statement.rank == "normal":
            values = normal
        elif statement.rank == "preferred":
            values = preferred = preferred or []
        else:
            continue
        if (given := statement.mainsnak.datavalue) and type(given.value) is Value:
            values.append(given.value)
    return normal if preferred is None else preferred


def item_number(value: Value) -> int:
    """31 for Q31, and 0 for what is no item. Old dumps give only the number, and some tools only the id."""
    if value.entity_type == "item" and value.number:
        return value.number
    return int(value.id[1:]) if value.id.startswith("Q") else 0


def literal(value: Value) -> Literal | None:
    """A date, a quantity or a place on Earth."""
    if value.time:
        return _date(value)
    if value.amount != "":
        amount = value.amount if isinstance(value.amount, str) else _plain(value.amount)
        unit = f"{XSD}decimal" if value.unit == "1" else ENTITY + value.unit.rpartition("/")[2]
        return (amount.removeprefix("+"), unit) if _AMOUNT.fullmatch(amount) else None
    if value.latitude is None or value.longitude is None or not (value.globe or _EARTH).endswith(_EARTH):
        return None
    return f"Point({_plain(value.longitude)} {_plain(value.latitude)})", POINT


def _plain(number: float | str) -> str:
    """Without an exponent or trailing zeros."""
    return f"{Decimal(repr(float(number))).normalize():f}"


def _date(value: Value) -> Literal | None:
    """As exact as it is known. No type of date stands for a decade or a century, so those are left out."""
    parts, precision = _TIME.match(value.time), float(value.precision or 0)
    if not parts or precision < _YEAR:
        return None
    year, month, day = map(int, parts.groups())
    year += year < 0  # RDF has a year 0, which is 1 BCE
    if precision == _YEAR or not 1 <= month <= 12:
        return _year(year), f"{XSD}gYear"
    julian = value.calendarmodel.endswith(_JULIAN)
    leap_day = month == 2 and (year % 4 == 0 if julian else calendar.isleap(year))
    if precision == _MONTH or not 1 <= day <= _DAYS[month] + leap_day:
        return f"{_year(year)}-{month:02}", f"{XSD}gYearMonth"
    if julian:
        year, month, day = _gregorian(year, month, day)
    return f"{_year(year)}-{month:02}-{day:02}", f"{XSD}date"


def _year(year: int) -> str:
    return f"{year:05}" if year < 0 else f"{year:04}"


def _gregorian(year: int, month: int, day: int) -> tuple[int, int, int]:
    """A Julian date in the calendar of RDF. Python's dates begin in the year 1, hence the cycles."""
    leap_days = (year - (month <= 2)) // 4
    days = 365 * (year - 1) + leap_days + sum(_DAYS[:month]) + day - 3  # since 1 January 1, Gregorian
    cycles, days = divmod(days, _DAYS_IN_400_YEARS)
    found = date.fromordinal(days + 1)
    return found.year + 400 * cycles, found.month, found.day
