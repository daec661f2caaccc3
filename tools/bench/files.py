"""Jobs that are files of documents, in each format that kbindex reads."""

import html
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

import docx
import openpyxl
import polars as pl

from .jobs import Job, Maker, write_table
from .sites import WORDS, Site

LINES_A_PAGE = 50


def _pdf(path: Path, paragraphs: Sequence[str]) -> None:
    lines = textwrap.wrap(" ".join(paragraphs), 90)
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects: list[str] = []
    for start in range(0, len(lines), LINES_A_PAGE):
        shown = (f"<{line.encode('ascii', 'replace').hex()}> '" for line in lines[start:][:LINES_A_PAGE])
        stream = f"BT /F 10 Tf 14 TL 50 760 Td {' '.join(shown)} ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Resources {font} /Contents {len(objects) + 4} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    pages = [f"{number} 0 R" for number in range(3, len(objects) + 3, 2)]
    tree = f"<< /Type /Pages /MediaBox [0 0 612 792] /Count {len(pages)} /Kids [{' '.join(pages)}] >>"
    body, offsets = "%PDF-1.4\n", ["0000000000 65535 f \n"]
    for number, content in enumerate(["<< /Type /Catalog /Pages 2 0 R >>", tree, *objects], 1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(offsets)} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_bytes(f"{body}xref\n0 {len(offsets)}\n{''.join(offsets)}{trailer}".encode())


def _word(path: Path, paragraphs: Sequence[str]) -> None:
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(str(path))


def _html(path: Path, paragraphs: Sequence[str]) -> None:
    blocks = "".join(f"<div><p>{html.escape(text)}</p><a href='#'>Top</a></div>" for text in paragraphs)
    path.write_text(f"<!DOCTYPE html><meta charset='utf-8'><title>Report</title>{blocks}", "utf-8")


def _excel(path: Path, texts: Sequence[str]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for text in ["text", *texts]:
        sheet.append([text.lstrip("=")])  # which would start a formula
    book.save(path)


WRITERS: dict[str, Callable[[Path, Sequence[str]], object]] = {
    "pdf": _pdf,
    "docx": _word,
    "html": _html,
    "xlsx": _excel,
    "csv": lambda path, texts: write_table(path, ["id", "text"], list(enumerate(texts))),
    "parquet": lambda path, texts: pl.DataFrame({"text": texts}).write_parquet(path),
}


def one_file(suffix: str) -> Maker:
    """A folder with one file of so many paragraphs or rows."""

    def make(site: Site, size: int) -> Job:
        (folder := site.bench.fresh()).mkdir()
        WRITERS[suffix](folder / f"all.{suffix}", site.cut(size))
        return Job(site, size * WORDS, "words", folder)

    return make


def many_files(suffix: str) -> Maker:
    """A folder with so many files of one paragraph."""

    def make(site: Site, size: int) -> Job:
        (folder := site.bench.fresh()).mkdir()
        for number, text in enumerate(site.cut(size)):
            WRITERS[suffix](folder / f"{number}.{suffix}", [text])
        return Job(site, size, "files", folder)

    return make
