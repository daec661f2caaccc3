"""XML of any vocabulary. An element is a paragraph, unless it stands in running text."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, tostring
from xml.parsers.expat import ExpatError

from kbindex.errors import DocumentError

from ..records import Record, Records
from .markup import BLOCKS, page_text
from .package import parse_xml
from .prose import DOWN, LINE, PARAGRAPH, UP, folded, prose
from .request import ParseRequest, whole_file

# The names that HTML, DocBook, JATS and TEI have for these roles.
_BLOCKS = {*BLOCKS.split(", "), "para", "item", "head", "note", "footnote", "fn", "list", "row", "cell"} - {
    "option",
    "address",
}
_INLINE = {
    "b",
    "i",
    "u",
    "em",
    "strong",
    "span",
    "sub",
    "bold",
    "italic",
    "sc",
    "emphasis",
    "hi",
    "w",
    "ruby",
    "rb",
}
_RAISED = {"sup", "superscript"}
_SKIPPED = {"rt", "rp"}
_ESCAPED_HTML = re.compile(r"</(p|a|div|b|i|em|strong|li|span|td|h\d)>|<(br|img)\b[^<>]*>")
_BASE64 = re.compile(r"(?:\s*+[A-Za-z0-9+/]{60,}+)++\s*+[A-Za-z0-9+/]*+=*\s*")
_SENTENCE = re.compile(r"(?:\b[^\W\d_]{2,}+[,.]? ){3}[^\W\d_]{2}")


def read_xml(path: Path, request: ParseRequest) -> Records:
    content = whole_file(path)
    try:
        root = parse_xml(content.decode(request.encoding) if request.encoding else content)
    except ExpatError as error:
        raise DocumentError(
            f"cannot be read as XML ({error}); mend it, or use `input_format='html'`"
        ) from None
    if root.tag == "html":
        text = page_text(tostring(root, "unicode", method="html"), request.whole_page)
    else:
        text = prose(_pieces(root))
    if not text:
        raise DocumentError("no text in its elements; to read the markup itself, use `input_format='text'`")
    yield Record(request.name, text)


def _pieces(element: Element, running: bool = False) -> Iterator[str]:
    if not running:  # some exports keep their text in attributes
        for name, value in element.items():
            if name not in ("class", "style") and _SENTENCE.search(value):
                yield from (_text(value), PARAGRAPH)
    if not len(element):
        yield _text(element.text or "")
        return
    mixed = any(text and not text.isspace() for text in (element.text, *(child.tail for child in element)))
    yield folded(element.text or "")
    apart = False  # whether an element of unknown kind has just ended
    for child in element:
        tag = child.tag.lower()
        if tag in _RAISED:
            yield from (UP, *_pieces(child, True), DOWN)
        elif tag in ("br", "lb"):
            yield LINE
        elif tag in _INLINE and (mixed or running or element.tag in _BLOCKS):
            yield from _pieces(child, True)
        elif mixed and tag not in _BLOCKS and tag not in _SKIPPED:
            yield from (" " * apart, *_pieces(child, True))
        elif tag not in _SKIPPED:
            gap = " " if running and tag not in _BLOCKS else PARAGRAPH
            yield from (gap, *_pieces(child), gap)
        apart = not child.tail and tag not in _INLINE
        yield folded(child.tail or "")


def _text(text: str) -> str:
    """Feeds hold HTML as text, and some files hold pictures."""
    if _ESCAPED_HTML.search(text):
        return page_text(text, whole_page=True)
    return "" if text.isascii() and _BASE64.fullmatch(text) and len(text) > 200 else folded(text)
