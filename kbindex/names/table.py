"""Users' tables of names, which serve as build input and at query time."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import quote

from ..errors import DocumentError
from ..util.tables import Row, column_key, read_table
from .titles import as_uri, in_language, title_of

MINTED = "urn:kbindex:name:"
QUALIFIED_LABEL = r"^(.*\S\S)\s+\([^()]+\)$"  # crane (bird), but not poly(ethylene) or A (letter)

_HEADINGS = {
    "name": "name names label preflabel preferredlabel term",
    "uri": "uri iri concepturi",
    "entity": "entity",
    "aliases": "aliases alias altlabel altlabels synonyms synonym",
    "type": "type types",
    "description": "description definition",
    "broader": "broader parent",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_WITH_LANGUAGE = re.compile(r"(label|name)[_@]([a-z]{2,3}(?:-\w+)?)")
_ANNIF_ROW = re.compile(r"\s*(<\w+:[^\s<>]+>|https?://\S+)\t")


@dataclass(slots=True)
class UserConcept:
    """A thing that a user has named. It is shown by its `label`, which need not be one of its names."""

    uri: str
    label: str
    names: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    description: str = ""
    types: list[str] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)  # URIs
    links: list[str] = field(default_factory=list)  # URIs
    same_as: list[str] = field(default_factory=list)  # titles of pages
    assignable: bool = True  # False for a group, a node of a classification and a retired concept
    replaced_by: str = ""  # a URI


def read_names(content: bytes, language: str) -> Iterator[tuple[int, Row]]:
    """The rows of a table of names by line number, each with a `name`, and any `uri` checked."""
    lines = _lines(content)
    first = next((line for line in lines if line.strip()), "")
    headless = bool(_ANNIF_ROW.match(first))
    if headless:
        lines = ["uri\tname\n", *map(_without_notation, lines)]
    for number, row in _rows(lines, "name", partial(_column, language=language), headless):
        if given := row.get("uri"):
            row["uri"] = as_uri(given) or ""
            if not row["uri"]:
                raise DocumentError(
                    f"line {number}: {given!r} is not a URI; write it in full, or leave it out"
                )
        elif uri := as_uri(row.get("entity", "")):
            row["uri"], row["entity"] = uri, ""
        if not any(map(str.isalnum, row["name"])):
            raise DocumentError(f"line {number}: the name has no letter or digit; fill in or remove the row")
        yield number, row


def read_blocked(content: bytes) -> list[tuple[int, str, str]]:
    """The line number, name and entity of each row. Either of the two may be empty."""
    lines = _lines(content)

    def column(heading: str) -> str:
        known = _column(heading, "xx")
        return "entity" if known == "uri" else known

    headings = {column(cell.strip('" \r\n')) for line in lines[:50] for cell in re.split("[\t,;|]", line)}
    rows = _rows(lines, "name" if "name" in headings or "entity" not in headings else "entity", column, False)
    return [(number, row.get("name", ""), row.get("entity", "")) for number, row in rows]


def identity(row: Row) -> tuple[str, str]:
    """A row's URI, which is made from its title if it gives none, and the label to show."""
    label = row.get("entity") or row["name"]
    return row.get("uri") or MINTED + quote(title_of(label), safe=""), label


def several(cell: str) -> list[str]:
    """The values in one cell. Commas part nothing, as names hold them."""
    return [value for part in re.split(r"[|;\n]", cell) if (value := part.strip())]


def _lines(content: bytes) -> list[str]:
    if b"\0" in content:
        raise DocumentError("not UTF-8 text, as it holds NULs; save it as CSV UTF-8")
    try:
        return list(io.StringIO(content.decode("utf-8-sig"), newline=""))
    except UnicodeError as error:
        raise DocumentError("not UTF-8 text; save it as CSV UTF-8") from error


def _without_notation(line: str) -> str:
    """A line of Annif's TSV as two cells. That format has no quoting, and any line may add a notation."""
    cells = line.rstrip("\r\n").split("\t")[:2]
    return "\t".join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"


def _column(heading: str, language: str) -> str:
    heading = column_key(heading)
    if tagged := _WITH_LANGUAGE.fullmatch(heading):
        return "name" if in_language(tagged[2], language) else heading
    return _COLUMNS.get(re.sub(r"^skos:|[\s_-]", "", heading), heading)


def _rows(
    lines: list[str], required: str, column: Callable[[str], str], added_header: bool
) -> Iterator[tuple[int, Row]]:
    for number, row in read_table(iter(lines), [required], "\t", column):
        if isinstance(row, str):
            raise DocumentError(f"line {number - added_header}: {row}")
        yield number - added_header, {name: cell.strip() for name, cell in row.items()}
