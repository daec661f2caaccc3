"""N-Triples and N-Quads, a chunk at a time, without a Python object for each line."""

import re
from collections.abc import Callable

import polars as pl

_UCHAR = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}"
_IRI = rf"<(?:[^\x00-\x20<>\\]|{_UCHAR})*>"
_LITERAL = rf'"(?:[^"\\]|\\[tbnrf"\'\\]|{_UCHAR})*"(?:@[a-zA-Z0-9-]+|\^\^{_IRI})?'
_ESCAPE = re.compile(r"(?:\\u[0-9A-Fa-f]{4})+|\\U[0-9A-Fa-f]{8}|\\.")
_ESCAPED_LETTERS = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f"}

STATEMENT = rf"^{_IRI} {_IRI} (?:{_IRI}|{_LITERAL})(?: {_IRI})? \.$"
_LOOSE_STATEMENT = (
    rf"^[\s\x{{FEFF}}]*({_IRI})\s*({_IRI})\s*({_IRI}|{_LITERAL})\s*(?:{_IRI})?\s*\.\s*(?:#.*)?$"
)
COMMENT = r"^[\s\x{FEFF}]*(?:#|$)"


def lines_of(chunk: bytes) -> pl.Series:
    """The lines of a chunk. Bytes that are no UTF-8 become U+FFFD, which spoils only their own line."""
    frame = pl.read_csv(
        chunk.replace(b"\0", b"\xff"),
        has_header=False,
        separator="\0",
        quote_char=None,
        schema={"line": pl.String},
        encoding="utf8-lossy",
        raise_if_empty=False,
    )
    return frame["line"].drop_nulls()


def statements(lines: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The statements among some lines, with single spaces between their terms; and the bad lines."""
    regular = lines.str.contains(STATEMENT)
    if regular.all():
        return lines, lines.clear()
    others = lines.filter(~regular)
    others = others.filter(~others.str.contains(COMMENT))
    loose = others.str.contains(_LOOSE_STATEMENT)
    respaced = others.filter(loose).str.replace(_LOOSE_STATEMENT, "$1 $2 $3 .")
    return pl.concat([lines.filter(regular), respaced]), others.filter(~loose)


def map_where(values: pl.Series, pattern: str, function: Callable[[str], str]) -> pl.Series:
    """Apply a Python function to the few values that match a pattern."""
    rows = values.str.contains(pattern).arg_true()
    if rows.is_empty():
        return values
    return values.clone().scatter(rows, pl.Series([function(value) for value in values.gather(rows)]))


def _character(escape: re.Match[str]) -> str:
    text = escape[0]
    if text[1] == "u":  # a run of them, since Java writes a surrogate pair as two
        return bytes.fromhex(text.replace("\\u", "")).decode("utf-16-be", "replace")
    if text[1] == "U":
        return bytes.fromhex(text[2:]).decode("utf-32-be", "replace")
    return _ESCAPED_LETTERS.get(text[1], text[1])


def unescape(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def iri_ends(terms: pl.Series, prefix: str) -> pl.Series:
    """What follows the prefix in the IRI that opens each string; null if it opens with anything else."""
    term = pl.first()
    end = term.str.strip_prefix(f"<{prefix}").str.split_exact(">", 0).struct[0]
    return terms.to_frame().select(pl.when(term.str.starts_with(f"<{prefix}")).then(end)).to_series()


def literals(terms: pl.Series) -> pl.Series:
    """The text of the literal that opens each string; null if it opens with an IRI."""
    term = pl.first()
    text = term.str.strip_prefix('"').str.replace(r'"[^"]*$', "")
    texts = terms.to_frame().select(pl.when(term.str.starts_with('"')).then(text)).to_series()
    return map_where(texts, r"\\", unescape)
