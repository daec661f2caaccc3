"""Whole RDF documents: RDF/XML, or Turtle, of which N-Triples is a part. The parser can fetch nothing."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import RdfFormat, Triple, parse

from ..errors import DumpError
from .records import ReadOptions
from .streams import blocks

RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"

LARGEST = 1 << 30  # bytes, as a document is read into memory

_XML = re.compile(rb"\s*<(\?xml|!|(\w+:)?RDF\s)")
_XML_END = re.compile(rb"RDF\s*>\s*(<!--.*-->\s*)?\Z", re.DOTALL)


def is_xml(head: bytes) -> bool:
    """Whether a document that begins so, with no byte order mark, is XML."""
    return bool(_XML.match(head))


def read_triples(path: Path, options: ReadOptions, lenient: bool = False) -> Iterator[Triple]:
    """With `lenient`, IRIs are left to be checked."""
    content = _content(path, options)
    syntax = RdfFormat.RDF_XML if is_xml(content) else RdfFormat.TURTLE
    try:
        # The XML parser takes the end of the file for the end of every open element.
        if syntax == RdfFormat.RDF_XML and not _XML_END.search(content[-9999:]):
            raise SyntaxError("it is cut short")
        for quad in parse(
            content, syntax, base_iri="urn:kbindex:base/", rename_blank_nodes=True, lenient=lenient
        ):
            yield quad.triple
    except SyntaxError as error:
        cause = " ".join(str(error).split())[:200]
        raise DumpError(f"{path}: not valid RDF ({cause}); mend it, or download it again") from error


def _content(path: Path, options: ReadOptions) -> bytes:
    content = bytearray()
    for block in blocks(path, options):
        content += block
        if len(content) > LARGEST:
            raise DumpError(
                f"{path}: an RDF document of over {LARGEST >> 30} GB; split it into several files"
            )
    return bytes(content.removeprefix(codecs.BOM_UTF8))
