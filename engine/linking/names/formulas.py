"""Set forms whose words only look like names: the day of a date, units, paths and the ends of a letter."""

import re
from typing import NamedTuple

from kbindex.util.arrays import Array

from ...text.words import within

_DAY = r"(?:Mon|Tues?|Wed|Thu(?:rs?)?|Fri|Sat|Sun)\b"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
# "The Sun, 16 May" cites a newspaper.
_SHORT_DAY = re.compile(
    rf"""(?=[MTWFS])(?<![Tt]he\ )\b{_DAY}(?:
        \.?(?:\ ?[-–/]\ ?|\ to\ ){_DAY}
      | (?=\.?,?\ {{1,2}}(?:\d\d?(?:st|nd|rd|th)?[ -]{_MONTH}|{_MONTH}[a-z]{{0,6}}\.?\ {{1,2}}\d
                          |\d{{1,4}}[-/.]\d\d?[-/.]\d|\d\d?(?::\d\d|\ ?[ap]m\b)))
    )""",
    re.VERBOSE,
)
# Each unit takes only the prefixes that are usual with it, so that TV, GM and PM stay words.
_UNIT = re.compile(
    r"""\d(?<!\b(?:19|20)\d\d)[ \xa0\u2009\u202f-](
        [fpnµμum](?:mol|Sv|Gy|Ah|[glLmMsVAWF])|[cdk][glLm]|[kMGT](?:Hz|Wh?|Pa|eV|Da|Bq|J|i?B|b(?:it|ps|p)?)
      | mol|Hz|Pa|eV|Da|Gy|Sv|Bq|KB|kV|kN|hPa|dB|bp|bps|k?cal|mmHg|IU
      | mph|kph|rpm|psi|pp[mb]|dpi|fps|hp|lbs?|oz|ft
    )(?![\w'’])""",
    re.VERBOSE,
)
_PATH = re.compile(r"(?<![^\s(\"'`=])(?:[A-Za-z]:\\|\\\\|[~.]{0,2}/[\w.-]++/)[^\s\"<>|]+")
_GREETING = re.compile(
    r"^[ >]*+(?:Dear|Hi|Hello|Hey|Good (?:morning|afternoon|evening)),? ([^\W\d_]++)(?= ?[,:!\r\n]|\.?$)",
    re.MULTILINE,
)
_SIGN_OFF = re.compile(
    r"""(?:^[ >]*+|[.!?]\ )(
        (?:Best|Kind|Warm|Many|Yours)\ (?i:regards|wishes|thanks|sincerely|faithfully|truly)
      | Regards|Thanks(?:\ again|\ in\ advance)?|Thank\ you|Cheers|Sincerely|All\ the\ best|Best(?=,)|Yours
    )[,!.\r\n][\s>-]{0,8}+(?:([^\W\d_]++)\.?\ *+\r?$|(?=[A-Z][\w.]*+\ [A-Z][\w .-]{1,30}+\r?$)|\Z)""",
    re.VERBOSE | re.MULTILINE,
)


class Formulas(NamedTuple):
    """Masks over a text's tokens."""

    days: Array  # the "Thu" of "Thu, 22 Apr"
    no_names: Array  # a unit after a number, a file's path, or the words that close a letter
    correspondents: Array  # the one name by which a letter greets or is signed


def find_formulas(text: str, starts: Array) -> Formulas:
    """`starts` are those of the tokens."""
    sign_offs = list(_SIGN_OFF.finditer(text))
    no_names = [match.span(1) for match in (*_UNIT.finditer(text), *sign_offs)]
    if "/" in text or "\\" in text:
        no_names += [match.span() for match in _PATH.finditer(text)]
    people = [match.span(1) for match in _GREETING.finditer(text)]
    people += [match.span(2) for match in sign_offs if match[2]]
    days = [match.span() for match in _SHORT_DAY.finditer(text)]
    return Formulas(*(within(starts, spans) if spans else starts < 0 for spans in (days, no_names, people)))
