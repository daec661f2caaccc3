"""Dates as people and spreadsheets write them. `9/3/2024` has two meanings, so each is read in both ways."""

import math
import re
from calendar import monthrange
from datetime import date
from typing import NamedTuple

DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = 25_569  # their number for 1970-01-01
# "Sales to date" holds none.
_DATE_HEADING = re.compile(
    r"(?i)(?:.*[\W_])?(?<!to.)(?:date|datetime|timestamp|datum|fecha)|date[ _]of[ _].*"
)
_NEXT_CENTURY = 50  # a year of two digits below this is after 2000
_MONTH_NAMES = (
    "january januar janvier janv enero ene jän",
    "february februar février févr febrero",
    "march märz mär mrz mars marzo",
    "april avril avr abril abr",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet juil julio",
    "august août agosto ago",
    "september sept septembre septiembre",
    "october oktober okt octobre octubre",
    "november novembre noviembre",
    "december dezember dez décembre déc diciembre dic",
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in (names[:3], *names.split())}
_MONTH_STARTS = {name[:3] for name in _MONTHS}
_ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2}
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    rf"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zone>{'|'.join(_ZONES)})(?![a-z]))?"
    r"(?: ?(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?: \(\D+\))?(?P<year> \d{4})?$"
)
_D, _M, _Y, _YY = r"(?P<d>\d\d?)", r"(?P<m>\d\d?)", r"(?P<y>[1-9]\d{3})", r"(?P<y>\d{4}|\d\d)"
_NAME, _NTH = r"(?P<m>[^\W\d]{3,10})\.?", r"(?:st|nd|rd|th|er|\.)?"
_EITHER_ORDER = re.compile(rf"{_D}([-/]){_M}\2{_YY}")
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        rf"{_Y}([-/.]){_M}\2{_D}",
        _EITHER_ORDER,
        rf"{_Y}(?:[-/](?P<m>\d\d))?",
        rf"{_D}\. ?{_M}\. ?{_Y}",
        r"(?P<d>\d\d)\.(?P<m>\d\d)\.(?P<y>\d\d)",  # with fewer digits, it is a version number
        rf"{_D}{_NTH}[-/ ]?(?:of |de )?{_NAME},?[-/ ]?(?:de )?{_YY}",
        rf"{_NAME}[- ]{_D}{_NTH}(?:, ?|[- ]){_YY}",
        rf"{_Y}[- ]{_NAME}(?:[- ]{_D})?",
        rf"{_NAME},?[- ]{_Y}",
        rf"{_NAME}-(?P<y>\d\d)",
        rf"{_M}/{_Y}",
        r"(?P<y>19\d\d|20\d\d)(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_Y}年{_M}月(?:{_D}日)?",
    )
]


class Period(NamedTuple):
    """Times are seconds since 1970 on the writer's own clock."""

    day_first: float  # its start if the day comes before the month, or NaN
    month_first: float
    seconds: int  # its length
    zone: int | None = None  # how far that clock is ahead of UTC, if it says


def read_date(text: str) -> Period | None:
    """`text` must be in lower case, with single plain spaces."""
    time = None
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    if not (text[:1].isdigit() or text[:3] in _MONTH_STARTS):
        return None
    if ":" in text and (time := _TIME.search(text)):
        text = text[: time.start()] + (time["year"] or "")
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if found is None:
        return None
    year, month, day = int(found["y"]), found["m"], found.groupdict().get("d")
    if len(found["y"]) == 2:
        year += 2000 if year < _NEXT_CENTURY else 1900
    start, days = _days(year, month, day)
    other = _days(year, day, month)[0] if found.re is _EITHER_ORDER else start
    if math.isnan(start) and math.isnan(other):
        return None
    period = Period(start * DAY, other * DAY, days * DAY)
    return period if time is None else _at_time(period, time) if day else None


def names_dates(field: str) -> bool:
    return _DATE_HEADING.fullmatch(field) is not None


def counted_date(count: float) -> Period | None:
    """A spreadsheet's count of days from 1954 to 2064, or Unix time from 1973 to 2096 in s or ms."""
    if 20_000 <= count < 60_000:
        start = round((count - _SPREADSHEET_EPOCH) * DAY)
        return Period(start, start, 1 if count % 1 else DAY)
    seconds = count // (1000 if count >= 1e11 else 1)
    return Period(seconds, seconds, 1, 0) if 1e8 <= seconds < 4e9 else None


def _days(year: int, month: str | None, day: str | None) -> tuple[float, int]:
    """The first day of a period, and how many it has."""
    try:
        number = 1 if month is None else _MONTHS.get(month) or int(month)
        first = date(year, number, int(day or 1)).toordinal()
    except ValueError:
        return math.nan, 1
    days = 1 if day else monthrange(year, number)[1] if month else date(year, 12, 31).toordinal() + 1 - first
    return first - _EPOCH, days


def _at_time(day: Period, time: re.Match[str]) -> Period | None:
    hour, minute, second = int(time["hour"]), int(time["minute"]), int(time["second"] or 0)
    if hour > 23 or minute > 59 or second > 60:
        return None
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"] == "p")
    zone = _ZONES[time["zone"]] * 3600 if time["zone"] else None
    if time["sign"]:
        zone = int(f"{time['sign']}1") * (int(time["hours"]) * 3600 + int(time["minutes"] or 0) * 60)
    since = hour * 3600 + minute * 60 + min(second, 59)
    return Period(day.day_first + since, day.month_first + since, 1 if time["second"] else 60, zone)
