"""The text layer of a PDF, in reading order."""

from contextlib import closing
from itertools import accumulate
from pathlib import Path
from typing import Any

from kbindex.errors import DocumentError

from ...records import MAX_CHARACTERS, TOO_LONG, Failure, Record, Records
from ..metadata import file_fields, pdf_date
from ..request import ParseRequest


def read_pdf(path: Path, request: ParseRequest) -> Records:
    # Imported here, so that reading other formats loads neither PDFium nor NumPy.
    from pypdfium2 import PdfDocument
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    from .columns import in_reading_order
    from .glyphs import Glyphs
    from .lines import read_lines, whole_lines
    from .margins import Page, without_margins
    from .paragraphs import page_texts

    pages, pictures, length = [], [], 0
    with closing(PdfDocument(path)) as pdf:
        for number, page in enumerate(pdf, 1):
            with closing(page), closing(page.get_textpage()) as text_page:
                lines = read_lines(Glyphs(text_page.raw))
                if not lines and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
                    pictures.append(number)
                pages.append(Page(lines, page.get_bbox()))
            length += sum(len(line.text) + 2 for line in lines)
            if length > MAX_CHARACTERS:
                raise DocumentError(TOO_LONG)
        fields = _fields(pdf)
    if not length:
        raise DocumentError("no text layer, as in a scan; run OCR on it first")
    texts = page_texts([whole_lines(in_reading_order(body)) for body in without_margins(pages)])
    starts = tuple(accumulate(map(len, texts[:-1]), initial=0))
    yield Record(request.name, "".join(texts), pages=starts, fields=fields)
    if pictures:
        yield Failure(
            f"{request.name}:{pictures[0]}",
            f"pages with a picture and no text layer: {', '.join(map(str, pictures))}; "
            "the others were read; if these are scans, run OCR on them",
        )


def _fields(pdf: Any) -> dict[str, Any]:
    def entry(key: str) -> str:
        try:
            return str(pdf.get_metadata_value(key))
        except UnicodeError:  # which must not cost the file its text
            return ""

    dates = (pdf_date(entry(key)) for key in ("CreationDate", "ModDate"))
    return file_fields([entry("Title")], entry("Author").split(";"), dates)
