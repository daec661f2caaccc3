"""From the pieces that a parser finds to a document's text: paragraphs, lines and raised marks."""

import re
from collections.abc import Iterable

PARAGRAPH, LINE = "\u2029", "\u2028"  # Unicode's own separators, which outlast the folding of spaces
UP, DOWN = "\ufdd0", "\ufdd1"  # around raised text; Unicode keeps these two for a program's own use

_SPACES = re.compile("  +")
_RAISED = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")
_CONTEXT = 24
_SUPERSCRIPTS = str.maketrans("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ")
_POWER = re.compile(r"[-−–+]?\d+|\d*[-−–+]|\d*[ni]([-−–+]\d+)?")
_NOTE = re.compile(r"[\d\s,;*†‡§¶#↑↩()–-]*|(\[[^\]]*\][\s,–-]*)+")
_LETTERED_NOTE = re.compile(r"\(?([a-z]|[ivx]+|\d+)([,–-] ?([a-z]|\d+))*\)?")
_BASE = re.compile(
    r"""( (?<![^\W\d_]) (?<!['’]) ([^\W\d_] | [kcdmnµμ]m | ft | yd | mi | mc | sin | cos | tan | log)  # x, km
        | (\d\ ?|/) (in | sec | (kilo|centi|milli)?met(re|er)s? | miles? | feet | inch(es)?)
        | (?<![\w.,-]) (\d{1,3} | \d+\.\d+) | \dx10  # a number, but no year or model
        | \( [^()]* (\b\w\ ?[-+−/*]\ ?\w\b) [^()]* \)  # (a + b)
        )$""",
    re.VERBOSE,
)
# Matched against the text before, a caret and the raised letters: 1st, 2e, XIXe, Mme, No and Mc.
_ABBREVIATION = re.compile(
    r"(\d\.?\^([^\W\d_]{2,4}|[deo])|\b\d\d?\.?\^a|\b[IVX]+\^(e|er|ème)|\b[A-Z]\^([a-z]{2,4}|[cort])|\bn\^os?)$"
)
_ELEMENT = re.compile(r"[A-Z][a-z]?\b(?! [a-z])|[B-HJ-Z]\b")


def prose(pieces: Iterable[str]) -> str:
    """Paragraphs with an empty line between them."""
    text = "".join(pieces).replace("\xad", "")
    if UP in text:
        text = _RAISED.sub(_lowered, text.replace(DOWN + UP, "")).replace(UP, "").replace(DOWN, "")
    blocks = ("\n".join(map(str.strip, block.split(LINE))).strip() for block in text.split(PARAGRAPH))
    return "\n\n".join(filter(None, blocks))


def folded(text: str) -> str:
    """With one space for each run of white space, as markup means it."""
    for space in "\t\r\n\f":  # so that the pattern need not stop at every word
        text = text.replace(space, " ")
    return _SPACES.sub(" ", text)


def _lowered(found: re.Match[str]) -> str:
    text, mark = found.string, found[1]
    before = text[max(found.start() - _CONTEXT, 0) : found.start()] + " " * mark[:1].isspace()
    after = " " * mark[-1:].isspace() + text[found.end() : found.end() + _CONTEXT]
    if kept := raised(before, mark.strip(), after):
        return mark.replace(mark.strip(), kept)
    follows = text[found.end() : found.end() + 1]
    spaced = text[found.start() - 1 : found.start()].isspace()
    # Scripts from U+2E80 on put no space between words.
    return " " if follows.isalnum() and (follows < "\u2e80" or mark.isspace()) and not spaced else ""


def raised(before: str, mark: str, after: str) -> str:
    """What raised text becomes: nothing for a note mark, superscripts for a power, and else itself."""
    if _POWER.fullmatch(mark):
        signed = any(sign in mark for sign in "+-−–")
        isotope = mark.isdigit() and not before[-1:].strip(" (\u2028\u2029") and _ELEMENT.match(after)
        if signed or isotope or _BASE.search(before):
            return mark.translate(_SUPERSCRIPTS)
    if mark.isdigit() and after.startswith(("/", "⁄")):  # a fraction
        return " " * before[-1:].isdigit() + mark
    if _NOTE.fullmatch(mark):
        return ""
    if _ABBREVIATION.search(f"{before}^{mark}"):
        return mark
    if _LETTERED_NOTE.fullmatch(mark):
        return ""
    if _BASE.search(before):
        return f"^{mark}"  # a power that Unicode cannot raise
    return "™" if mark == "TM" else " " * (before[-1:].isalnum() and mark[0].isalnum()) + mark
