"""Numbers as spreadsheets save them. `1.234` has two meanings, so each is read in both ways."""

import math
import re

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥￥₹₽₩₺₪฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|zł|Kč|kr\.?)"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-−(])? ?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<power>[eE][-+]?\d{1,3})?"
    rf" ?(?P<after>%|{_CURRENCY})?(?P<close>[-)])?",
    re.ASCII,
)
_WITH_POINT, _WITH_COMMA = (
    re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}](\d+))?")
    for group, mark in (",.", ".,")
)
_CODE = re.compile(r"0\d+|\d{16,}")


def is_code(text: str) -> bool:
    """Digits that would not survive as a number: those with a leading zero, or too many."""
    return _CODE.fullmatch(text) is not None


def read_number(text: str) -> tuple[float, float]:
    """Its value with a decimal point and with a decimal comma, or NaN. Its spaces must be plain."""
    found = _AMOUNT.fullmatch(text)
    if found is None or is_code(found["digits"]):
        return math.nan, math.nan
    bracketed = "(" in (found["open"], found["inner"])  # as accountants write a loss
    if bracketed != (found["close"] == ")"):
        return math.nan, math.nan
    sign = "-" if found["close"] or found["inner"] or found["sign"] in ("-", "−") else ""
    power = int((found["power"] or "e0")[1:]) - 2 * (found["after"] == "%")

    def value(spelling: re.Pattern[str]) -> float:
        if (parts := spelling.fullmatch(found["digits"])) is None:
            return math.nan
        whole = "".join(filter(str.isdigit, parts[1]))
        number = float(f"{sign}0{whole}.{parts[2] or 0}e{power}") + 0.0  # which has no negative zero
        return number if math.isfinite(number) else math.nan

    point, comma = value(_WITH_POINT), value(_WITH_COMMA)
    # Those who put these signs first write a decimal point.
    return (point, math.nan) if found["before"] in ("$", "£") and not math.isnan(point) else (point, comma)
