"""Set forms whose words only look like names: the day of a date, units, paths and the ends of a letter."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kbindex.util.arrays import Array

from ...text.segmentation import Span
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

# The patterns above are slow to rule out, so each is tried only on a text that has a hint of it.
_HINT_OF_DAY = re.compile(_DAY)
_HINT_OF_GREETING = re.compile("Dear|Hi,? |Hello|Hey|Good ")
_HINT_OF_SIGN_OFF = re.compile("Best|Kind |Warm |Many |Yours|Regards|Thank|Cheers|Sincerely|All the")


class Formulas(NamedTuple):
    """Masks over a text's tokens."""

    days: Array  # the "Thu" of "Thu, 22 Apr"
    no_names: Array  # a unit after a number, a file's path, or the words that close a letter
    correspondents: Array  # the one name by which a letter greets or is signed


def find_formulas(texts: Sequence[str], origins: Sequence[int], starts: Array) -> Formulas:
    """Each text begins at its origin, and `starts` are those of all their tokens."""
    found: tuple[list[Span], ...] = [], [], []
    for text, origin in zip(texts, origins, strict=False):
        for joined, spans in zip(found, _spans(text), strict=True):
            for start, end in spans:
                joined.append((origin + start, origin + end))
    return Formulas(*(within(starts, spans) if spans else starts < 0 for spans in found))


def _spans(text: str) -> tuple[list[Span], list[Span], list[Span]]:
    days, no_names, people = [], [match.span(1) for match in _UNIT.finditer(text)], []
    if _HINT_OF_DAY.search(text):
        days = [match.span() for match in _SHORT_DAY.finditer(text)]
    if "/" in text or "\\" in text:
        no_names += [match.span() for match in _PATH.finditer(text)]
    if _HINT_OF_GREETING.search(text):
        people = [match.span(1) for match in _GREETING.finditer(text)]
    for match in _SIGN_OFF.finditer(text) if _HINT_OF_SIGN_OFF.search(text) else ():
        no_names.append(match.span(1))
        people += [match.span(2)] if match[2] else []
    return days, no_names, people
