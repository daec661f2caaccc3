"""E-books: the chapters in reading order."""

from pathlib import Path

from kbindex.errors import DocumentError

from ..encodings import encoding_of
from ..records import Records
from .job import Job, document
from .markup import page_text
from .package import Package

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(path: Path, job: Job) -> Records:
    with Package(path) as book:
        chapters = _chapters(book, job.whole_page)
        ciphers = book.xml(_ENCRYPTION).iter("CipherReference") if _ENCRYPTION in book.NameToInfo else ()
        if {book.beside("", cipher.attrib["URI"]) for cipher in ciphers} & set(chapters):
            raise DocumentError("its chapters are encrypted (DRM); use a copy without protection")
        texts = []
        for content in map(book.part, chapters):
            html = content.decode(encoding_of(content, job.name)).removeprefix("\ufeff")
            texts.append(page_text(html, whole_page=True, xhtml=True, titled=False))
    yield document(job, "\n\n".join(filter(None, texts)))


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
