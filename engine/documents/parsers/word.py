"""Word documents: the body with its tables and text boxes, then the notes. Tracked changes count as made."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from kbindex.errors import DocumentError

from ..records import Record, Records
from .job import Job, refuse_zip_bomb

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box's second copy
)
_TEXT, _BLOCK = f"{_W}t", f"{_W}p"
_SKIPPED = {_FALLBACK, f"{_W}del", f"{_W}moveFrom", f"{_W}pPr"}
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_PARAGRAPH = "\0"  # which XML cannot hold


def read_docx(path: Path, job: Job) -> Records:
    from docx.opc.packuri import PACKAGE_URI
    from docx.oxml.parser import parse_xml

    refuse_zip_bomb(path)
    with ZipFile(path) as package:  # `docx.Document` would also load the styles, which are most of a file
        main = _linked(package, PACKAGE_URI, "/officeDocument")[:1]
        notes = [note for part in main for note in _linked(package, part, "/footnotes", "/endnotes")]
        parts = [parse_xml(package.read(part.membername)) for part in main + notes]
    if not parts or parts[0].tag != f"{_W}document":
        raise ValueError("it holds no Word document")
    text = "".join(piece for part in parts for piece in _pieces(part))
    text = "\n\n".join(filter(None, map(str.strip, text.split(_PARAGRAPH))))
    if not text:
        raise DocumentError("no text in this document; if it holds scans, run OCR on them first")
    yield Record(job.name, text)


def _linked(package: ZipFile, source: Any, *kinds: str) -> list[Any]:
    """The parts of a package that one of them links to, by the ends of the links' types."""
    from docx.opc.oxml import parse_xml

    if source.rels_uri.membername not in package.namelist():
        return []
    links: Any = parse_xml(package.read(source.rels_uri.membername))  # type: ignore[arg-type]
    return [
        source.from_rel_ref(source.baseURI, link.target_ref)
        for link in links.Relationship_lst
        if link.reltype.endswith(kinds) and link.target_mode != "External"
    ]


def _pieces(element: Any) -> Iterator[str]:
    """python-docx's own `text` leaves out insertions, content controls and text boxes."""
    for child in element:
        tag = child.tag
        if tag == _TEXT:
            yield child.text or ""
        elif tag == _BLOCK:
            yield from (_PARAGRAPH, *_pieces(child), _PARAGRAPH)
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag not in _SKIPPED:
            yield from _pieces(child)
