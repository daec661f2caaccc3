"""What a parser is asked to do, and the guard that those of zipped formats share."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from kbindex.errors import DocumentError

from ..records import MAX_UNPACKED_BYTES, UNPACKS_TOO_LARGE
from ..rows import Fields


@dataclass(frozen=True, slots=True)
class Job:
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
