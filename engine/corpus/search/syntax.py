"""Read the phrases and operators of a short query, and tell such a query from prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, NoReturn

from kbindex.errors import QueryError

LONGEST_QUERY = 2000  # characters
LONGEST_PHRASE = 20  # words
MOST_PLAIN_WORDS = 8  # that no operator accounts for
FEW_WORDS = 5  # among more, a lone quotation mark is taken for a slip in prose
DEEPEST = 20

_OPERATORS = ("AND", "OR", "NOT")
_QUOTES = '"“”„«»'
_PIECE = re.compile(
    rf"""(?<![^\s(])(?P<sign>[-+])(?=[^\W\d_]|[({_QUOTES}])
       | (?<![^\W_])[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}](?![^\W_])
       | (?P<bracket>[()])
       | (?P<word>(?:[^\s(){_QUOTES}]|(?<=\d)")+)  # 12" is a length
       | (?P<quote>[{_QUOTES}])""",
    re.VERBOSE,
)
_HAS_WORD = re.compile(r"[^\W_]")
_ENDS_SENTENCE = re.compile(rf"(?:[!?…]|(?<!\.\w)\.)[{_QUOTES})]*$")  # U.S. does not
_CLOSING_DASH = re.compile(r"\w-(?:\s|$)|\s-\s")


@dataclass(frozen=True, slots=True)
class QueryWords:
    """A word or a phrase of a query."""

    text: str
    start: int
    quoted: bool = False


@dataclass(frozen=True, slots=True)
class Without:
    clause: "Clause"


@dataclass(frozen=True, slots=True)
class AllOf:
    clauses: tuple["Clause", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    clauses: tuple["Clause", ...]


@dataclass(frozen=True, slots=True)
class PlainWords:
    """Words with no operator. A hit needs one of them, unless the query requires something else."""

    clauses: tuple[QueryWords, ...]


Clause = QueryWords | Without | AllOf | AnyOf | PlainWords


@dataclass(frozen=True, slots=True)
class ParsedQuery:
    text: str  # what ranks the hits: the query with spaces over its operators and all that it excludes
    condition: Clause | None = None
    wanted: tuple[QueryWords, ...] = ()
    excluded: tuple[QueryWords, ...] = ()


class _Piece(NamedTuple):
    kind: str  # "word", "phrase", "quote", or the operator, sign or bracket itself
    text: str
    start: int


def parse(text: str) -> ParsedQuery:
    """Prose, and a query with no syntax, come back as they are. A broken query raises `QueryError`."""
    if len(text) > LONGEST_QUERY or len(text.strip().splitlines()) > 1:
        return ParsedQuery(text)
    pieces = list(_pieces(text))
    if not _is_syntax(text.strip(), pieces):
        return ParsedQuery(text)
    parser = _Parser(pieces)
    condition, kept = parser.query(), [" "] * len(text)
    for wording in parser.wanted:
        kept[wording.start : wording.start + len(wording.text)] = wording.text
    return ParsedQuery("".join(kept), condition, tuple(parser.wanted), tuple(parser.excluded))


def _pieces(text: str) -> Iterator[_Piece]:
    for found in _PIECE.finditer(text):
        kind = str(found.lastgroup)
        piece = _Piece(kind, found[kind], found.start(kind))
        if kind in ("sign", "bracket") or (kind == "word" and piece.text in _OPERATORS):
            yield piece._replace(kind=piece.text)
        elif kind != "word" or _HAS_WORD.search(piece.text):
            yield piece


def _is_syntax(text: str, pieces: list[_Piece]) -> bool:
    kinds = [piece.kind for piece in pieces]
    joining, signs = kinds.count("AND") + kinds.count("OR"), kinds.count("+") + kinds.count("-")
    operators, words = joining + signs + kinds.count("NOT"), kinds.count("word")
    phrases = [piece.text for piece in pieces if piece.kind == "phrase"]
    if not operators and "quote" in kinds:
        return words <= FEW_WORDS and not _ENDS_SENTENCE.search(text)
    is_prose = (
        words - operators - joining > MOST_PLAIN_WORDS
        or any(len(phrase.split()) > LONGEST_PHRASE for phrase in phrases)
        or (words - joining >= 3 and _ENDS_SENTENCE.search(text))
        or (operators == kinds.count("-") == 1 and _CLOSING_DASH.search(text))  # a dash -like this- in prose
        or (text.isupper() and not (signs or phrases) and ("word", "word") in pairwise(kinds))  # a headline
    )
    return bool(operators or phrases) and not is_prose


class _Parser:
    """NOT and the signs bind tightest, then AND, then OR. Clauses that stand side by side must all hold."""

    def __init__(self, pieces: list[_Piece]) -> None:
        self._left = [_Piece("", "", 0), *reversed(pieces)]
        self._depth, self._is_negated = 0, False
        self.wanted: list[QueryWords] = []
        self.excluded: list[QueryWords] = []

    def query(self) -> Clause:
        if any(piece.kind == "quote" for piece in self._left):
            _refuse("a quotation mark has no partner; close the phrase")
        clause = self._sequence()
        if self._take(")"):
            _refuse("a bracket is closed that was never opened; remove it")
        return clause

    def _take(self, *kinds: str) -> _Piece | None:
        return self._left.pop() if self._left[-1].kind in kinds else None

    def _sequence(self) -> Clause:
        plain: list[QueryWords] = []
        clauses: list[Clause] = []
        while (kind := self._left[-1].kind) not in ("", ")"):
            clause = self._any()
            if kind == "word" and isinstance(clause, QueryWords):
                plain.append(clause)
            else:
                clauses.append(clause)
        if not plain and not clauses:
            _refuse("a bracket has nothing on its inner side; remove it")
        if plain and all(isinstance(clause, Without) for clause in clauses):
            clauses.append(PlainWords(tuple(plain)))
        return AllOf(tuple(clauses))

    def _any(self) -> Clause:
        clauses = [self._all(None)]
        while operator := self._take("OR"):
            clauses.append(self._all(operator))
        return AnyOf(tuple(clauses)) if clauses[1:] else clauses[0]

    def _all(self, after: _Piece | None) -> Clause:
        clauses = [self._one(after)]
        while operator := self._take("AND"):
            clauses.append(self._one(operator))
        return AllOf(tuple(clauses)) if clauses[1:] else clauses[0]

    def _one(self, after: _Piece | None) -> Clause:
        if piece := self._take("word", "phrase"):
            if not _HAS_WORD.search(piece.text):
                _refuse("a pair of quotation marks holds no word; remove it")
            wording = QueryWords(piece.text, piece.start, piece.kind == "phrase")
            (self.excluded if self._is_negated else self.wanted).append(wording)
            return wording
        if piece := self._take("NOT", "-", "+", "("):
            return self._nested(piece)
        if after:
            _refuse(f"{after.text} has nothing after it; add a word")
        _refuse(f"{self._left[-1].text} has nothing before it; add a word")

    def _nested(self, opener: _Piece) -> Clause:
        if self._depth == DEEPEST:
            _refuse(f"it is nested over {DEEPEST} deep; simplify it")
        negates = opener.kind in ("NOT", "-")
        self._depth += 1
        self._is_negated ^= negates
        clause = self._sequence() if opener.kind == "(" else self._one(opener)
        if opener.kind == "(" and not self._take(")"):
            _refuse("a bracket is never closed; close it")
        self._is_negated ^= negates
        self._depth -= 1
        return Without(clause) if negates else clause


def _refuse(fault: str) -> NoReturn:
    raise QueryError(f"{fault}, or search for the text as it is with `plain=True`")
