"""Word documents: the body with its tables and text boxes, then the notes. Tracked changes count as made."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kbindex.errors import DocumentError

from ..records import Record, Records
from .job import Job, refuse_zip_bomb

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box's second copy
)
_SKIPPED = {_FALLBACK, f"{_W}del", f"{_W}moveFrom", f"{_W}pPr"}
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_PARAGRAPH = "\0"  # which XML cannot hold


def read_docx(path: Path, job: Job) -> Records:
    from docx import Document
    from docx.oxml.parser import parse_xml

    refuse_zip_bomb(path)
    with path.open("rb") as file:
        document = Document(file)
    notes = [
        parse_xml(link.target_part.blob)
        for link in document.part.rels.values()
        if link.reltype.endswith(("/footnotes", "/endnotes")) and not link.is_external
    ]
    text = "".join(piece for part in (document.element, *notes) for piece in _pieces(part))
    text = "\n\n".join(filter(None, map(str.strip, text.split(_PARAGRAPH))))
    if not text:
        raise DocumentError("no text in this document; if it holds scans, run OCR on them first")
    yield Record(job.name, text)


def _pieces(element: Any) -> Iterator[str]:
    """python-docx's own `text` leaves out insertions, content controls and text boxes."""
    for child in element:
        if child.tag == f"{_W}t":
            yield child.text or ""
        elif child.tag == f"{_W}p":
            yield from (_PARAGRAPH, *_pieces(child), _PARAGRAPH)
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag not in _SKIPPED:
            yield from _pieces(child)
