"""What a parser is asked to do, and the guards that parsers share."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kbindex.errors import DocumentError

from ..records import MAX_UNPACKED_BYTES, UNPACKS_TOO_LARGE, Record
from ..rows import Fields


@dataclass(frozen=True, slots=True)
class ParseRequest:
    format: str
    name: str
    fields: Fields
    encoding: str | None
    whole_page: bool = False  # keep the menus and footers of a web page


def refuse_zip_bomb(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise DocumentError(UNPACKS_TOO_LARGE)


def whole_file(path: Path) -> bytes:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise DocumentError(f"larger than {MAX_UNPACKED_BYTES // 10**6} MB; split it into smaller files")
    return path.read_bytes()


def document(
    request: ParseRequest, text: str, pages: tuple[int, ...] = (), fields: dict[str, Any] | None = None
) -> Record:
    if not text.strip():
        raise DocumentError("no text in this document; if it holds scans, run OCR on them first")
    return Record(request.name, text, pages=pages, fields=fields or {})
