"""The formats that need a parser which might hang or crash. These run only in a child process."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from kbindex.errors import DocumentError

from ..records import Failure, Records
from .epub import read_epub
from .mail import read_eml, read_mbox
from .markup import read_html, read_markdown
from .opendocument import read_odt
from .pdf import read_pdf
from .request import ParseRequest
from .rtf import read_rtf
from .sheets import read_excel, read_parquet
from .slides import read_pptx
from .word import read_docx
from .xml_text import read_xml

_INSTALL = "pip install 'kbindex[documents]'"
_SUFFIXES = {
    "docx": ".docx .docm .dotx",
    "eml": ".eml .mht .mhtml",
    "epub": ".epub",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "html": ".html .htm .xhtml",
    "markdown": ".md .markdown",
    "mbox": ".mbox .mbx",
    "odt": ".odt .ott .fodt",
    "parquet": ".parquet",
    "pdf": ".pdf",
    "pptx": ".pptx .pptm .ppsx",
    "rtf": ".rtf",
    "xml": ".xml .nxml .rss .atom .tei",
}
SUFFIXES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_HEADERS = rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+)"
_BEGINNINGS = {
    "pdf": rb"%PDF-",
    "rtf": rb"\{\\rtf",
    "mbox": rb"From \S+ .*\d\d:\d\d.*\n" + _HEADERS,
    "eml": _HEADERS + rb"*?(?i:mime-version|message-id|received|return-path):",
    "html": rb"\s*(<\?xml[^>]*>\s*)?<(?i:!doctype html|html)",
    "xml": rb"\s*<\?xml ",
}


def format_of(head: bytes) -> str | None:
    """The format that a file's first bytes show, for files without a suffix."""
    head = head[:20_000].removeprefix(b"\xef\xbb\xbf")
    return next((name for name, pattern in _BEGINNINGS.items() if re.match(pattern, head)), None)


def parse(path: Path, request: ParseRequest) -> Records:
    """A file's records, with whatever goes wrong as a `Failure`."""
    try:
        yield from PARSERS[request.format](path, request)
    except ModuleNotFoundError as error:
        yield Failure(request.name, f"reading {request.format} needs {error.name}; run {_INSTALL}")
    except DocumentError as error:
        yield Failure(request.name, str(error))
    except UnicodeError as error:
        yield Failure(request.name, f"cannot be decoded ({error}); check `encoding=`")
    except Exception as error:  # each library has errors of its own
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        yield Failure(
            request.name,
            f"damaged, encrypted or not {request.format} ({cause}); save it again, without a password",
        )


def _attached(path: Path, suffix: str, request: ParseRequest) -> Records | None:
    with path.open("rb") as file:
        kind = SUFFIXES.get(suffix) or format_of(file.read(20_000))
    # A table is many documents, and needs its columns named.
    return None if kind in (None, "excel", "parquet") else parse(path, replace(request, format=str(kind)))


PARSERS: dict[str, Callable[[Path, ParseRequest], Records]] = {
    "markdown": read_markdown,
    "html": read_html,
    "xml": read_xml,
    "pdf": read_pdf,
    "docx": read_docx,
    "odt": read_odt,
    "rtf": read_rtf,
    "pptx": read_pptx,
    "epub": read_epub,
    "eml": partial(read_eml, _attached),
    "mbox": partial(read_mbox, _attached),
    "excel": read_excel,
    "parquet": read_parquet,
}

__all__ = ["PARSERS", "SUFFIXES", "ParseRequest", "format_of", "parse"]
