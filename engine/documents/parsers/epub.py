"""E-books: the chapters in reading order."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from kbindex.errors import DocumentError

from ..encodings import DECLARED, encoding_of
from ..records import Records
from .markup import page_text
from .metadata import dublin_core_fields
from .package import Package
from .request import ParseRequest, document

_ENCRYPTION = "META-INF/encryption.xml"
_STYLE_SHEET = re.compile(r"""<link\b[^<>]*\bhref=["']([^"'<>]+\.css)["'][^<>]*>""")


def read_epub(path: Path, request: ParseRequest) -> Records:
    with Package(path) as book:
        rootfile = book.xml("META-INF/container.xml").find("rootfiles/rootfile")
        if rootfile is None:
            raise ValueError("it holds no book")
        about = book.xml(about_name := rootfile.attrib["full-path"])
        chapters = _chapters(book, about_name, about, request.whole_page)
        ciphers = book.xml(_ENCRYPTION).iter("CipherReference") if _ENCRYPTION in book.NameToInfo else ()
        if {book.beside("", cipher.attrib["URI"]) for cipher in ciphers} & set(chapters):
            raise DocumentError("its chapters are encrypted (DRM); use a copy without protection")
        texts = [page_text(_styled(book, name, request), True, xhtml=True, titled=False) for name in chapters]
    yield document(
        request, "\n\n".join(filter(None, texts)), fields=dublin_core_fields(about.find("metadata"))
    )


def _styled(book: Package, name: str, request: ParseRequest) -> str:
    """A chapter with the book's style sheets in it, as they may hide or raise its text."""

    def sheet(link: re.Match[str]) -> str:
        part = book.beside(name, link[1])
        return f"<style>{book.part(part).decode(errors='replace')}</style>" if part in book.NameToInfo else ""

    content = book.part(name)
    return _STYLE_SHEET.sub(
        sheet, content.decode(encoding_of(content, request.name, DECLARED)).removeprefix("\ufeff")
    )


def _chapters(book: Package, name: str, about: Element, with_contents: bool) -> list[str]:
    items = {item.get("id"): item for item in about.iterfind("manifest/item")}
    spine = dict.fromkeys(items[entry.get("idref")] for entry in about.iterfind("spine/itemref"))
    return [
        book.beside(name, item.attrib["href"])
        for item in spine
        if "ml" in item.get("media-type", "html")
        and (with_contents or "nav" not in item.get("properties", "").split())
    ]
