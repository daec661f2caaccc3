"""Whole RDF documents, which are small enough for rdflib."""

import re
from pathlib import Path
from xml.sax import SAXException

from rdflib import Graph
from rdflib.exceptions import Error as RdflibError

from ..errors import DumpError
from .records import ReadOptions
from .streams import blocks


def read_graph(path: Path, options: ReadOptions) -> Graph:
    """Parse RDF/XML, or Turtle, of which N-Triples is a part."""
    content = b"".join(blocks(path, options))
    is_xml = re.match(rb"\W*<(\?xml|!|rdf:RDF)", content)
    try:
        return Graph().parse(data=content, format="xml" if is_xml else "turtle", publicID="urn:kbindex:base/")
    # rdflib's Turtle parser meets a file that is cut short with failed assertions and index errors.
    except (SAXException, RdflibError, SyntaxError, ValueError, AssertionError, IndexError) as error:
        cause = " ".join(str(error).split())[:200]
        raise DumpError(f"{path}: not valid RDF ({cause}); mend it, or download it again") from error
