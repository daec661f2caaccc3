"""E-books: the chapters in reading order."""

import re
from pathlib import Path

from kbindex.errors import DocumentError

from ..encodings import DECLARED, encoding_of
from ..records import Records
from .markup import page_text
from .package import Package
from .request import ParseRequest, document

_ENCRYPTION = "META-INF/encryption.xml"
_STYLE_SHEET = re.compile(r"""<link\b[^<>]*\bhref=["']([^"'<>]+\.css)["'][^<>]*>""")


def read_epub(path: Path, request: ParseRequest) -> Records:
    with Package(path) as book:
        chapters = _chapters(book, request.whole_page)
        ciphers = book.xml(_ENCRYPTION).iter("CipherReference") if _ENCRYPTION in book.NameToInfo else ()
        if {book.beside("", cipher.attrib["URI"]) for cipher in ciphers} & set(chapters):
            raise DocumentError("its chapters are encrypted (DRM); use a copy without protection")
        texts = [page_text(_styled(book, name, request), True, xhtml=True, titled=False) for name in chapters]
    yield document(request, "\n\n".join(filter(None, texts)))


def _styled(book: Package, name: str, request: ParseRequest) -> str:
    """A chapter with the book's style sheets in it, as they may hide or raise its text."""

    def sheet(link: re.Match[str]) -> str:
        part = book.beside(name, link[1])
        return f"<style>{book.part(part).decode(errors='replace')}</style>" if part in book.NameToInfo else ""

    content = book.part(name)
    return _STYLE_SHEET.sub(
        sheet, content.decode(encoding_of(content, request.name, DECLARED)).removeprefix("\ufeff")
    )


def _chapters(book: Package, with_contents: bool) -> list[str]:
    rootfile = book.xml("META-INF/container.xml").find("rootfiles/rootfile")
    if rootfile is None:
        raise ValueError("it holds no book")
    name = rootfile.attrib["full-path"]
    about = book.xml(name)
    items = {item.get("id"): item for item in about.iterfind("manifest/item")}
    spine = dict.fromkeys(items[entry.get("idref")] for entry in about.iterfind("spine/itemref"))
    return [
        book.beside(name, item.attrib["href"])
        for item in spine
        if "ml" in item.get("media-type", "html")
        and (with_contents or "nav" not in item.get("properties", "").split())
    ]
