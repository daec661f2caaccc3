"""Write small PDF files."""

import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject
from support import saved

FONT = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Courier", "Encoding": "/WinAnsiEncoding"}


def at(x, y, text, size=10):
    """Courier, in which each character is 0.6 of the size wide."""
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def _names(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf(*pages, password=None):
    """Each page is a list of drawing commands."""
    writer, font = pypdf.PdfWriter(), _names(**{key: NameObject(name) for key, name in FONT.items()})
    for parts in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = _names(Font=_names(F=font))
        content = ContentStream(None, writer)
        content.set_data("".join(parts).encode("cp1252"))
        page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    return saved(writer.write)
