"""OpenDocument text: the body with its tables and frames, then the notes. Tracked changes count as made."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import is_zipfile

from ..records import Records
from .metadata import dublin_core_fields, package_fields
from .package import Package, attribute, parse_xml
from .prose import DOWN, LINE, PARAGRAPH, UP, folded, prose
from .request import ParseRequest, document, whole_file

_SKIPPED = {
    "annotation",
    "binary-data",
    "desc",
    "forms",
    "note-citation",
    "number",
    "ruby-text",
    "script",
    "tracked-changes",
}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": LINE}


def read_odt(path: Path, request: ParseRequest) -> Records:
    if is_zipfile(path):
        with Package(path) as package:
            content = package.xml("content.xml")
            shared = [package.xml("styles.xml")] if "styles.xml" in package.NameToInfo else []
            fields = package_fields(package)
    else:  # the flat form, .fodt
        content, shared = parse_xml(whole_file(path)), []
        fields = dublin_core_fields(content.find("meta"))
    body = content.find("body/text")
    if body is None:
        raise ValueError("it holds no text document")
    reader = _OpenDocumentReader([*shared, content])
    yield document(request, prose([*reader.pieces(body, False), *reader.notes]), fields=fields)


class _OpenDocumentReader:
    def __init__(self, parts: list[Element]) -> None:
        styles = (style for part in parts for style in part.iterfind("*/style"))
        self._styles = {(attribute(style, "family"), attribute(style, "name")): style for style in styles}
        self.notes: list[str] = []

    def pieces(self, element: Element, hidden: bool) -> Iterator[str]:
        if display := self._setting(element, "display"):
            hidden = display == "none"
        if not hidden:
            yield folded(element.text or "")
        for child in element:
            if child.tag in ("p", "h"):
                if not any(
                    attribute(field, "is-hidden") == "true" for field in child.iter("hidden-paragraph")
                ):
                    yield from (PARAGRAPH, *self.pieces(child, hidden), PARAGRAPH)
            elif child.tag == "note":
                self.notes += list(self.pieces(child, hidden))
            elif child.tag in _CHARACTERS:
                yield "" if hidden else _CHARACTERS[child.tag]
            elif self._is_raised(child):
                yield from (UP, *self.pieces(child, hidden), DOWN)
            elif not _is_left_out(child, element):
                yield from self.pieces(child, hidden)
            if not hidden:
                yield folded(child.tail or "")

    def _is_raised(self, element: Element) -> bool:
        height = (self._setting(element, "text-position") or "sub").split()[0]
        return height == "super" or (height != "sub" and float(height.rstrip("%")) > 0)

    def _setting(self, element: Element, name: str) -> str | None:
        """A property of the element's style, or of the styles that it inherits from."""
        if element.tag not in ("span", "p", "h"):
            return None
        family = "text" if element.tag == "span" else "paragraph"
        style_name, seen = attribute(element, "style-name"), set()
        while style_name not in seen and (style := self._styles.get((family, style_name))) is not None:
            if value := attribute(style.find("text-properties"), name):
                return value
            seen.add(style_name)
            style_name = attribute(style, "parent-style-name")
        return None


def _is_left_out(element: Element, parent: Element) -> bool:
    return (
        element.tag in _SKIPPED
        or element.tag.endswith("-source")  # the pattern for a table of contents
        or (element.tag == "title" and parent.tag not in ("p", "h", "span"))  # of a picture
        or (element.tag == "section" and attribute(element, "display") == "none")
        or attribute(element, "is-hidden") == "true"
    )
