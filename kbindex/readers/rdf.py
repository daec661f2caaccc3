"""RDF documents that are read whole, as ontologies and vocabularies are."""

import re
from pathlib import Path
from xml.sax import SAXException

from rdflib import Graph
from rdflib.exceptions import Error as RdflibError

from ..errors import DumpError
from .records import ReadOptions
from .streams import blocks

BASE_IRI = "urn:kbindex:base/"


def read_graph(path: Path, options: ReadOptions) -> Graph:
    """Parse RDF/XML, or Turtle, of which N-Triples is a part."""
    content = b"".join(blocks(path, options))
    is_xml = re.match(rb"\W*<(\?xml|!|rdf:RDF)", content)
    try:
        return Graph().parse(data=content, format="xml" if is_xml else "turtle", publicID=BASE_IRI)
    # rdflib's Turtle parser meets a file that is cut short with failed assertions and index errors.
    except (SAXException, RdflibError, SyntaxError, ValueError, AssertionError, IndexError) as error:
        raise invalid_rdf(path, error) from error


def invalid_rdf(path: Path, cause: object) -> DumpError:
    """The error for a file that a parser rejects."""
    cause = " ".join(str(cause).split())[:200]
    return DumpError(f"{path}: not valid RDF ({cause}); mend it, or download it again")
