"""One pass over a text that decides what no name, term or keyphrase may split or cross.

It needs neither spaCy nor an index. Every pattern here takes linear time.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from .hyphens import BROKEN, Hyphens
from .lines import Line, lines_of

Span = tuple[int, int]

GONE = "\u00ad"  # stands for a character that is not read; the tokeniser ignores soft hyphens
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai to Chinese

_BLANK = " \t\r\n\v\f\x85\xa0\u2028\u2029\u3000|" + GONE
_QUOTED = re.compile(r"^ ?>[> ]*", re.MULTILINE)
_HINT_OF_ADDRESS = re.compile(r"@|://|![a-z]|www\.|\.[a-z]{2,6}/|\.\w{1,63}\.[a-z]{2}")
_ADDRESS = re.compile(
    r"""(?<![\w.+-])(?:
        (?:[a-z][a-z+]{1,15}://|www\.|(?:[a-z\d-]{1,63}\.){1,6}(?:com|org|net|edu|gov|int|io|[a-z]{2}(?<!js))/)
        [^\s<>"“”|\u3000-\u9fff\uff00-\uffef]+
      | [\w.-]++(?:![a-z\d][\w.-]*+){2,}  # a mail route, with ! between its hosts
      | (?:mailto:)?[\w.+-]++@[\w-]++(?:\.[\w-]++)+
      | (?:[a-z\d-]{1,63}\.){2,6}(?:com|org|net|edu|gov)\b
    )""",
    re.VERBOSE | re.ASCII,
)
_BRACKETED_NOTE = re.compile(r"\[(?<!^\[)(?:\d{1,3}(?:[,–-] ?\d{1,3}){0,9}|citation needed)\]")
_RAISED_NOTE = re.compile(r"[¹²³⁰⁴-⁹†‡][¹²³⁰⁴-⁹†‡˒⁻]*+(?!\w)")
_BEFORE_NOTE = re.compile(r"(?:[^\W\d_]{4}|[A-Z]\w\w|[A-Z]{2}|[.,;:”\"’])\Z")  # unlike km² and 10³
_UNSPACED_PAIR = re.compile(f"[{UNSPACED}、，]{{2}}")
_CLAUSE_DASH = re.compile(r"[-–—―](?:(?<=[—―])|-+|(?<=\s.)|(?<=–)(?=\s))")
_CELL_GAP = re.compile(r"[\t|]| (?<=\w )  +(?=\w)")
_ITEM_MARK = re.compile(r"\(?(?:\d{1,2}|[a-z])[.)]\s+")
_SENTENCE_END = re.compile(
    r"[.!?…؟।。！？](?:(?<=[。！？])[。！？」』）”]*+\s*+|[\"'”’»)\]]{0,4}+[\s\u00ad]++)"
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[^\W\d_]|Mrs?|Ms|Mme|Dr|Prof|St|Mt|Ft|Gen|Gov|Sen|Rep|Rev|Col|Lt|Sgt|Capt|Jr|Sr|Inc|Corp|Co|Ltd"
    r"|Bros|No|[Ff]igs?|Eq|[Vv]ol|pp|vs|cf|al|etc|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\Z"
)
_LETTERED = re.compile(
    r"(?:vitamin|hepatitis|influenza|type|group|class|plan|appendix) [A-Z]\Z", re.IGNORECASE
)
_OPENER = re.compile(r"(?:The|This|That|These|There|It|He|She|They|We|But|In|An?|However)[ ,]")
_APOSTROPHE = re.compile(r"['’ʼ](?<=\w.)(?:([sS])\b|(?<=s.)(?=\s)()|((?<=[nN].)[tT]\b|(?<=\bO.)[A-Z]))")
_NOT_POSSESSIVE = re.compile(r"\b(?:it|he|she|that|there|here|what|who|let)\Z", re.IGNORECASE)
_NUMBER = re.compile(r"\d(?<![\w.,]\d)\d*+(?:(?:\.\d++|,\d{3}(?!\d))++[A-Za-z]*+|[A-Za-z]\w*+)")
_SHARP = re.compile(r"[#+](?<=\b[A-Za-z].)\+?(?![\w+#])")
_KATAKANA = re.compile("[\u30a1-\u30fa\u30fc-\u30fe\u3099\u309a\uff66-\uff9f]{2,}")  # half-width too


@dataclass(frozen=True, slots=True)
class Segmentation:
    """All offsets are code points into the text as given, and each list is sorted."""

    text: str
    mended: str  # as long as the text: wrapped lines and broken words are joined, and note marks are blank
    sentences: list[int]  # where each sentence, heading, list item or table cell starts
    breaks: list[int]  # no name runs over these: headings, items, cells and note marks
    dashes: list[int]  # between clauses
    headlines: list[Span]  # lines in capitals or title case
    addresses: list[Span]
    possessives: list[Span]
    whole: list[Span]  # what tokenisers would split: 3.5, 5G, C#
    clitics: list[Span]  # the rest of a word from its apostrophe on: don't, O'Brien

    def sentence_spans(self) -> list[Span]:
        """The start and end of each sentence, without the white space after it."""
        bounds = pairwise([*self.sentences, len(self.text)])
        return [(start, start + len(self.mended[start:end].rstrip(_BLANK))) for start, end in bounds]


def segment(text: str) -> Segmentation:
    """Segment a text of any length."""
    addresses, notes = _addresses(text), _note_marks(text)
    quoted = _spans(_QUOTED, text) if ">" in text else []
    plain = overwritten(text, [(start, " " * (end - start)) for start, end in quoted])
    lines = list(lines_of(plain))
    mended = overwritten(plain, _unwrapped(lines, {end for _, end in addresses}))
    mended = overwritten(mended, [(start, " " + GONE * (end - start - 1)) for start, end in notes])

    blocks = [line.start for line in lines if line.opens]
    items = [mark.end() for start in blocks if (mark := _ITEM_MARK.match(mended, start))]
    if "\t" in mended or "|" in mended or "   " in mended:
        blocks += [gap.end() for gap in _CELL_GAP.finditer(mended)]
    possessives, clitics = _apostrophes(mended)
    whole = _spans(_NUMBER, mended) + [(start - 1, end) for start, end in _spans(_SHARP, mended)]
    if not text.isascii():
        whole += _spans(_KATAKANA, mended)
    return Segmentation(
        text,
        mended,
        _starts(mended, {*blocks, *_sentence_ends(mended)}.difference(items)),
        sorted(blocks + items + [end for _, end in notes]),
        [dash.end() for dash in _CLAUSE_DASH.finditer(mended)],
        [(line.start, line.end) for line in lines if line.is_headline],
        addresses,
        possessives,
        sorted(whole),
        clitics,
    )


def as_read(mended: str) -> str:
    """A part of `Segmentation.mended` on one line, with single spaces."""
    return " ".join(mended.replace(GONE, "").split())


def overwritten(text: str, edits: Iterable[tuple[int, str]]) -> str:
    """Write strings over a text at rising offsets."""
    parts: list[str] = []
    done = 0
    for start, new in edits:
        parts += text[done:start], new
        done = start + len(new)
    return "".join([*parts, text[done:]])


def _spans(pattern: re.Pattern[str], text: str) -> list[Span]:
    return [match.span() for match in pattern.finditer(text)]


def _addresses(text: str) -> list[Span]:
    """A bare domain is left alone, since Amazon.com is a name."""
    if not _HINT_OF_ADDRESS.search(text):
        return []
    found = _ADDRESS.finditer(text)
    return [(match.start(), match.start() + len(match[0].rstrip(".,;:!?)]'’"))) for match in found]


def _note_marks(text: str) -> list[Span]:
    raised = [] if text.isascii() else _spans(_RAISED_NOTE, text)
    raised = [span for span in raised if _BEFORE_NOTE.search(text, max(span[0] - 4, 0), span[0])]
    return sorted(raised + _spans(_BRACKETED_NOTE, text))


def _unwrapped(lines: list[Line], address_ends: set[int]) -> Iterable[tuple[int, str]]:
    """What to write over each line end that only wraps."""
    hyphens = Hyphens(line.text for line in lines)
    for before, line in pairwise(lines):
        if line.opens:
            continue
        if BROKEN.search(before.text[-2:]) and before.end not in address_ends:
            start, joint = before.end - 1, hyphens.joint(before.text, line.text)
        else:
            start, joint = before.end, "" if _UNSPACED_PAIR.match(before.text[-1] + line.text[0]) else " "
        yield start, joint.ljust(line.start - start, GONE)


def _apostrophes(text: str) -> tuple[list[Span], list[Span]]:
    possessives, clitics = [], []
    for match in _APOSTROPHE.finditer(text):
        start = match.start()
        if match[3]:
            clitics.append(match.span())
        elif not _NOT_POSSESSIVE.search(text, max(start - 6, 0), start):
            possessives.append(match.span())
    return possessives, clitics


def _sentence_ends(text: str) -> Iterable[int]:
    for match in _SENTENCE_END.finditer(text):
        start, end = match.span()
        if text[start] == "." and _ABBREVIATION.search(text, max(start - 7, 0), start):
            if _OPENER.match(text, end) or _LETTERED.search(text, max(start - 12, 0), start):
                yield end
        elif not text[end : end + 1].islower() or (match[0].rstrip() == "." and text[start - 1] != "."):
            yield end


def _starts(text: str, offsets: set[int]) -> list[int]:
    """Move each offset past white space and cell borders, and drop those that then open nothing."""
    bounds = pairwise([*sorted(offsets), len(text)])
    return [end - len(rest) for start, end in bounds if (rest := text[start:end].lstrip(_BLANK))]
