"""The text layer of a PDF, page by page."""

import re
from contextlib import closing
from pathlib import Path

from kbindex.errors import DocumentError

from ..records import MAX_CHARACTERS, TOO_LONG, Failure, Record, Records
from .job import Job

_BETWEEN_PAGES = "\n\n"
# PDFium ends lines with CR LF, and puts a mark for the hyphen of a word that it has rejoined.
_MARKS = re.compile("[\r\x02\ufffe\0]")


def read_pdf(path: Path, job: Job) -> Records:
    from pypdfium2 import PdfDocument
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    texts, starts, pictures, length = [], [], [], 0
    with closing(PdfDocument(path)) as pdf:
        for number, page in enumerate(pdf, 1):
            with closing(page):
                text = _MARKS.sub("", page.get_textpage().get_text_range()).strip()
                if not text and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                    pictures.append(number)
            if length + len(text) > MAX_CHARACTERS:
                raise DocumentError(TOO_LONG)
            texts.append(text)
            starts.append(length)
            length += len(text) + len(_BETWEEN_PAGES)
    if not any(texts):
        raise DocumentError("no text layer, as in a scan; run OCR on it first")
    yield Record(job.name, _BETWEEN_PAGES.join(texts), pages=tuple(starts))
    if pictures:
        yield Failure(
            f"{job.name}:{pictures[0]}",
            f"pages with a picture and no text layer: {', '.join(map(str, pictures))}; "
            "the others were read; if these are scans, run OCR on them",
        )
