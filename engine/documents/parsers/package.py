"""XML, and the zipped packages of it that office formats and e-books are. Nothing else is opened."""

import posixpath
import re
from functools import cache
from html.entities import html5
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile

from kbindex.errors import DocumentError

from ..records import MAX_UNPACKED_BYTES, UNPACKS_TOO_LARGE
from .request import refuse_zip_bomb

_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


def parse_xml(source: bytes | str) -> Element:
    """A tree whose tags have no namespace, so that strict and transitional Office files look alike.

    Expat opens no external entity, and refuses entities that multiply a file's size.
    """
    if isinstance(source, bytes) and (declared := _DECLARED.match(source)):
        # Expat knows no encoding of several bytes but Unicode's. What is legible as ASCII is not UTF-16.
        source = source.decode(re.sub("(?i)utf-16", "utf-8", declared[1].decode())).lstrip()
    tree = TreeBuilder()
    parser = expat.ParserCreate(namespace_separator="}")
    parser.buffer_text = True
    parser.UseForeignDTD(True)  # so that `&eacute;` is no error without its DTD
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler = tree.data
    parser.SkippedEntityHandler = lambda name, _: tree.data(html5.get(f"{name};", " "))
    parser.Parse(source, True)
    root = tree.close()
    local = cache(lambda tag: tag.rpartition("}")[2])
    for element in root.iter():
        element.tag = local(element.tag)
    return root


def attribute(element: Element | None, name: str) -> str | None:
    """The value of an attribute that has a namespace, whichever that is."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.endswith(f"}}{name}")), None)


class Package(ZipFile):
    def __init__(self, path: Path) -> None:
        self.fp = None  # which the destructor reads, even if the file is refused
        refuse_zip_bomb(path)
        super().__init__(path)
        self._unpacked = 0

    def part(self, name: str) -> bytes:
        """A part counts towards the limit each time that it is read."""
        size = self.getinfo(name).file_size
        self._unpacked += size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise DocumentError(UNPACKS_TOO_LARGE)
        with self.open(name) as file:
            return file.read(size)

    def xml(self, name: str) -> Element:
        return parse_xml(self.part(name))

    def linked(self, source: str, *kinds: str) -> dict[str, str]:
        """The parts that an Office part links to, by link id. `kinds` are the ends of the links' types."""
        folder, name = posixpath.split(source)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.attrib["Id"]: self.beside(source, link.attrib["Target"])
            for link in (self.xml(links) if links in self.NameToInfo else ())
            if link.get("Type", "").endswith(kinds) and link.get("TargetMode") != "External"
        }

    def main(self, tag: str) -> tuple[str, Element]:
        """The name and the root of an Office file's main part."""
        for name in self.linked("", "/officeDocument").values():
            if (root := self.xml(name)).tag == tag:
                return name, root
        raise ValueError(f"it holds no {tag}")

    def beside(self, source: str, address: str) -> str:
        """The part that a relative address in `source` means."""
        name = posixpath.normpath(posixpath.join(posixpath.dirname(source), address)).lstrip("/")
        return name if name in self.NameToInfo else unquote(name)
