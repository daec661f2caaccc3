"""PowerPoint presentations: each slide with its tables, diagrams and speaker's notes. A slide is a page."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from ..records import Records
from .metadata import package_fields
from .package import Package, attribute
from .prose import DOWN, LINE, PARAGRAPH, UP, prose
from .request import ParseRequest, document

_BETWEEN_SLIDES = "\n\n"
_MARGINS = {"dt", "ftr", "hdr", "sldNum"}  # the placeholders for date, footer, header and slide number


def read_pptx(path: Path, request: ParseRequest) -> Records:
    with Package(path) as package:
        name, presentation = package.main("presentation")
        slides = package.linked(name, "/slide")
        order = [attribute(slide, "id") or "" for slide in presentation.iterfind("sldIdLst/sldId")]
        texts = [_slide(package, slides[link]) for link in order]
        fields = package_fields(package)
    starts = accumulate((len(text) + len(_BETWEEN_SLIDES) for text in texts[:-1]), initial=0)
    yield document(request, _BETWEEN_SLIDES.join(texts), tuple(starts), fields)


def _slide(package: Package, name: str) -> str:
    slide = package.xml(name)
    if slide.get("show") in ("0", "false"):
        return ""
    others = [
        *package.linked(name, "/diagramData", "/chart").values(),
        *package.linked(name, "/notesSlide").values(),
    ]
    return prose(piece for part in (slide, *map(package.xml, others)) for piece in _pieces(part))


def _pieces(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "t" and not len(child):
            look = element.find("rPr")
            height = "0" if look is None else look.get("baseline", "0")
            yield UP + (child.text or "") + DOWN if float(height.rstrip("%")) > 0 else child.text or ""
        elif child.tag == "p":
            yield from (PARAGRAPH, *_pieces(child), PARAGRAPH)
        elif child.tag == "br":
            yield LINE
        elif child.tag != "Fallback" and not _is_left_out(child):
            yield from _pieces(child)


def _is_left_out(shape: Element) -> bool:
    if shape.tag not in ("sp", "grpSp", "graphicFrame"):
        return False
    hidden = any(about.get("hidden") in ("1", "true") for about in shape.iterfind("*/cNvPr"))
    return hidden or any(place.get("type") in _MARGINS for place in shape.iterfind("*/nvPr/ph"))
