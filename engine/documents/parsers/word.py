"""Word documents: the body with its tables and text boxes, then the notes. Tracked changes count as made."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from kbindex.util.locks import cached_property

from ..records import Failure, Records
from .metadata import package_fields
from .package import Package, attribute, parse_xml
from .prose import DOWN, LINE, PARAGRAPH, UP, prose
from .request import ParseRequest, document

# `Fallback` is a text box's second copy, and `rt` the reading above a ruby's base.
_SKIPPED = {"Fallback", "del", "moveFrom", "pPr", "rPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": LINE, "cr": LINE, "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")


def read_docx(path: Path, request: ParseRequest) -> Records:
    with Package(path) as package:
        name, body = package.main("document")
        notes = map(package.xml, package.linked(name, "/diagramData", "/footnotes", "/endnotes").values())
        styles = _Styles(package, name)
        text = prose(piece for part in (body, *notes) for piece in _pieces(part, styles, None))
        fields = package_fields(package)
    merged = body.find(".//altChunk") is not None  # another file, which Word converts on opening
    if text or not merged:
        yield document(request, text, fields=fields)
    if merged:
        yield Failure(
            f"{request.name}:inserted", "an inserted file was not read; open it in Word and save it"
        )


class _Styles:
    def __init__(self, package: Package, main: str) -> None:
        self._parts = [package.part(name) for name in package.linked(main, "/styles").values()]

    @cached_property
    def _by_id(self) -> dict[str | None, Element]:
        """Styles are most of a short file, so they are parsed only if one may hide or raise text."""
        parts = [part for part in self._parts if b"vanish" in part or b"superscript" in part]
        return {
            attribute(style, "styleId"): style for part in parts for style in parse_xml(part).iter("style")
        }

    def setting(self, name: str, run: Element | None, paragraph_style: str | None) -> str | None:
        """A property of a run: its own, else its style's, else that of its paragraph's style."""
        found = None if run is None else run.find(name)
        for style_id in (None if run is None else attribute(run.find("rStyle"), "val"), paragraph_style):
            seen: set[str | None] = {None}
            while found is None and style_id not in seen and (style := self._by_id.get(style_id)) is not None:
                seen.add(style_id)
                found, style_id = style.find(f"rPr/{name}"), attribute(style.find("basedOn"), "val")
        return None if found is None else attribute(found, "val") or "on"


def _pieces(element: Element, styles: _Styles, style: str | None) -> Iterator[str]:
    for child in element:
        tag = child.tag
        if tag == "t":
            yield child.text or ""
        elif tag == "p":
            own = attribute(child.find("pPr/pStyle"), "val")
            yield from (PARAGRAPH, *_pieces(child, styles, own), PARAGRAPH)
        elif tag == "r":
            look = child.find("rPr")
            if styles.setting("vanish", look, style) in (None, *_OFF):
                text = "".join(_pieces(child, styles, style))
                yield UP + text + DOWN if styles.setting("vertAlign", look, style) == "superscript" else text
        elif tag == "sup":  # in an equation
            yield from (UP, *_pieces(child, styles, style), DOWN)
        elif tag in ("num", "den"):  # of a fraction
            yield from (*_pieces(child, styles, style), "/" if tag == "num" else " ")
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag not in _SKIPPED:
            yield from _pieces(child, styles, style)
