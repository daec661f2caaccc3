"""N-Triples and N-Quads, a chunk at a time, without a Python object for each line.

Cutting lines at every `>` is several times faster than a pattern, and right for nearly all of
them. Terms keep the form that this leaves: `<subject`, ` <predicate`, and ` <object` or ` "text"...`.
"""

import re
from collections.abc import Callable

import polars as pl

_UCHAR = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}"
_IRI = rf"<(?:[^\x00-\x20<>\\]|{_UCHAR})*"
_TEXT = rf'"(?:[^"\\]|\\[tbnrf"\'\\]|{_UCHAR})*"'
_TAG = "@[a-zA-Z0-9-]+"
_BLANK = r"^[\s\x{FEFF}]*"
_STATEMENT = (
    rf"{_BLANK}(?<subject>{_IRI})>\s*(?<predicate>{_IRI})>\s*"
    rf"(?:(?<iri>{_IRI})>|(?<text>{_TEXT})(?:{_TAG}|(?<type>\^\^{_IRI})>)?)"
    rf"\s*(?:{_IRI}>)?\s*\.\s*(?:#.*)?$"
)
_ESCAPE = re.compile(r"(?:\\u[0-9A-Fa-f]{4})+|\\U[0-9A-Fa-f]{8}|\\.")
_ESCAPED = dict(zip("tbnrf\"'\\", "\t\b\n\r\f\"'\\", strict=True))


def cut(chunk: bytes | memoryview, separator: str, *columns: str) -> pl.DataFrame:
    """Bytes that are no UTF-8 become U+FFFD, which spoils only their own line."""
    return pl.read_csv(
        b"".join([separator.encode() * (len(columns) - 1), b"#\n", chunk]),  # a first row with every column
        has_header=False,
        separator=separator,
        quote_char=None,
        schema=dict.fromkeys(columns, pl.String),
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
    ).slice(1)


def parse(chunk: bytes) -> tuple[pl.DataFrame, pl.Series]:
    """A frame of `subject`, `predicate` and `object`, and the bad lines. IRIs are left to be checked."""
    fields = cut(chunk, ">", "subject", "predicate", "object", "fourth", "fifth")
    term, fourth = pl.col("object"), pl.col("fourth")
    ended = (fourth == " .") | (fourth.str.starts_with(" <") & (pl.col("fifth") == " ."))
    is_iri = term.str.starts_with(" <")
    is_literal = term.str.contains(rf"^ {_TEXT}(?:(?:{_TAG})? (?:\.|{_IRI})|\^\^{_IRI})$")
    usual = fields.select(
        pl.col("subject").str.starts_with("<")
        & pl.col("predicate").str.starts_with(" <")
        & ((ended & (is_iri | is_literal)) | (is_literal & fourth.is_null() & term.str.ends_with(" .")))
    ).to_series()
    usual, statements = usual.fill_null(False), fields.select("subject", "predicate", "object")
    if usual.all():
        return statements, pl.Series(dtype=pl.String)

    lines = cut(chunk.replace(b"\0", b"\xff"), "\0", "line").to_series().filter(~usual)
    lines = lines.filter(~lines.str.contains(rf"{_BLANK}(?:#|$)"))
    terms = lines.str.extract_groups(_STATEMENT).struct.unnest()
    others = terms.select(
        "subject",
        predicate=" " + pl.col("predicate"),
        object=" " + pl.coalesce("iri", "text") + pl.col("type").fill_null(""),
    )
    return pl.concat([statements.filter(usual), others.drop_nulls()]), lines.filter(
        terms["subject"].is_null()
    )


def as_lines(statements: pl.DataFrame) -> pl.Series:
    """The statements roughly as they stood, for a report."""
    return statements.select(pl.concat_str(pl.all(), separator=">")).to_series()


def map_where(values: pl.Series, pattern: str, function: Callable[[str], str]) -> pl.Series:
    """Apply a Python function to the few values that match a pattern."""
    rows = values.str.contains(pattern).arg_true()
    if rows.is_empty():
        return values
    return values.clone().scatter(rows, pl.Series([function(value) for value in values.gather(rows)]))


def _character(escape: re.Match[str]) -> str:
    text = escape[0]
    if len(text) == 2:
        return _ESCAPED[text[1]]
    if text[1] == "u":  # a run of them, since Java writes a surrogate pair as two
        return bytes.fromhex(text.replace("\\u", "")).decode("utf-16-be", "replace")
    return bytes.fromhex(text[2:]).decode("utf-32-be", "replace")


def unescape(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def after(terms: pl.Series, opening: str) -> pl.Series:
    """What follows the opening of each term; null if it opens otherwise."""
    rest, opens = terms.str.strip_prefix(opening), terms.str.starts_with(opening)
    return rest if opens.all() else rest.set(~opens, None)


def literals(terms: pl.Series) -> pl.Series:
    """The text of each term; null if it is an IRI."""
    texts = after(terms, ' "').str.replace(r'"[^"]*$', "")
    if not texts.str.contains("\\", literal=True).any():
        return texts
    simple = texts.str.replace_many({f"\\{letter}": meaning for letter, meaning in _ESCAPED.items()})
    return map_where(texts, _UCHAR, unescape).zip_with(texts.str.contains(_UCHAR), simple)
