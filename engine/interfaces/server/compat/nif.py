"""NIF, the RDF for annotated text that GERBIL speaks. Offsets are code points."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from kbindex.errors import DocumentError, QueryError

from ....engine import Engine
from ..settings import Settings

NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
ITS = "http://www.w3.org/2005/11/its/rdf#"
XSD = "http://www.w3.org/2001/XMLSchema#"
DOCUMENT = "http://localhost/document"  # the IRI of a document that came without one
FORMATS = {
    "text/turtle": RdfFormat.TURTLE,
    "text/plain": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/ld+json": RdfFormat.JSON_LD,
}

_TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_TEXT, _CONTEXT, _BEGIN, _END, _ANCHOR = (
    NamedNode(NIF + name) for name in ("isString", "referenceContext", "beginIndex", "endIndex", "anchorOf")
)
_ENTITY, _CONFIDENCE, _CLASS = (
    NamedNode(ITS + name) for name in ("taIdentRef", "taConfidence", "taClassRef")
)
_PHRASE = NamedNode(NIF + "Phrase")
_STRUCTURE = {NamedNode(NIF + name) for name in ("Context", "Paragraph", "Sentence", "Title", "Word")}

Properties = dict[NamedNode, list[Any]]


def link(engine: Engine, turtle: bytes, settings: Settings) -> bytes:
    """The request's own triples, with the links of each of its contexts."""
    triples = _parse(turtle)
    resources: dict[Any, Properties] = defaultdict(lambda: defaultdict(list))
    for triple in triples:
        resources[triple.subject][triple.predicate].append(triple.object)
    texts = {node: _one(node, own, _TEXT) for node, own in resources.items() if own[_TEXT]}
    if not texts:
        raise DocumentError("the NIF has no text; give a nif:Context with nif:isString")
    settings.check_text("".join(texts.values()))
    given = _given_spans(resources)
    added: list[Triple] = []
    for context, text in texts.items():
        if not isinstance(context, NamedNode):
            raise DocumentError("a nif:Context is a blank node; give it an IRI")
        spans = given.get(context, {})
        for mention in engine.link(text, spans=list(spans) or None):
            nodes = spans.get((mention.start, mention.end))
            if nodes is None:
                nodes = [span_node(context.value, mention.start, mention.end)]
                added += phrase_triples(nodes[0], context, text, mention.start, mention.end)
            if mention.uri:
                added += (
                    triple for node in nodes for triple in link_triples(node, mention.uri, mention.score)
                )
    # Links that came with the request are not ours to vouch for.
    kept = [triple for triple in triples if triple.predicate not in (_ENTITY, _CONFIDENCE)]
    return write([*kept, *added], "text/turtle")


def _parse(turtle: bytes) -> list[Triple]:
    try:
        quads = parse(turtle.removeprefix(b"\xef\xbb\xbf"), RdfFormat.TURTLE, base_iri=DOCUMENT)
        return list(dict.fromkeys(quad.triple for quad in quads))
    except SyntaxError as error:
        cause = " ".join(error.msg.split())[:200]
        raise DocumentError(f"the body is not Turtle ({cause}); send a NIF document") from None


def _given_spans(resources: dict[Any, Properties]) -> dict[Any, dict[tuple[int, int], list[Any]]]:
    """For each context, the resources at each span."""
    given: dict[Any, dict[tuple[int, int], list[Any]]] = {}
    for node, own in resources.items():
        # A phrase that covers the whole text has the IRI, and so the types, of its context.
        is_phrase = _PHRASE in own[_TYPE] or (not own[_TEXT] and _STRUCTURE.isdisjoint(own[_TYPE]))
        if own[_CONTEXT] and is_phrase:
            try:
                span = int(_one(node, own, _BEGIN)), int(_one(node, own, _END))
            except ValueError:
                raise DocumentError(f"an index of {node} is not a whole number; count code points") from None
            given.setdefault(own[_CONTEXT][0], {}).setdefault(span, []).append(node)
    return given


def _one(node: Any, own: Properties, name: NamedNode) -> str:
    match own[name]:
        case [Literal() as literal]:
            return literal.value
    raise DocumentError(f"{node} needs exactly one literal as its nif:{name.value.removeprefix(NIF)}")


def span_node(document: str, start: int, end: int) -> NamedNode:
    try:
        return NamedNode(f"{document.partition('#')[0]}#char={start},{end}")
    except ValueError:
        raise QueryError(f"{document!r} is not an IRI; give one such as {DOCUMENT}") from None


def context_triples(node: NamedNode, text: str) -> Iterator[Triple]:
    yield from _string_triples(node, "Context", 0, len(text))
    yield Triple(node, _TEXT, Literal(text))


def phrase_triples(node: NamedNode, context: NamedNode, text: str, start: int, end: int) -> Iterator[Triple]:
    yield from _string_triples(node, "Phrase", start, end)
    yield Triple(node, _ANCHOR, Literal(text[start:end]))
    yield Triple(node, _CONTEXT, context)


def link_triples(node: NamedNode, uri: str, score: float, classes: Iterable[str] = ()) -> Iterator[Triple]:
    yield Triple(node, _ENTITY, _iri(uri))
    yield Triple(node, _CONFIDENCE, Literal(score))
    yield from (Triple(node, _CLASS, _iri(name)) for name in classes)


def _string_triples(node: NamedNode, kind: str, start: int, end: int) -> Iterator[Triple]:
    yield from (Triple(node, _TYPE, NamedNode(NIF + name)) for name in ("RFC5147String", "String", kind))
    for name, offset in ((_BEGIN, start), (_END, end)):
        yield Triple(node, name, Literal(str(offset), datatype=NamedNode(XSD + "nonNegativeInteger")))


def _iri(uri: str) -> NamedNode:
    try:
        return NamedNode(uri)
    except ValueError:  # a title may hold characters that IRIs may not, such as those for private use
        return NamedNode(quote(uri, safe=":/?#@!$&'()*+,;=%"))


def write(triples: Iterable[Triple], media: str) -> bytes:
    prefixes = {"nif": NIF, "itsrdf": ITS, "xsd": XSD}
    written = serialize(triples, format=FORMATS[media], prefixes=prefixes) or b""
    # An XML parser would read a bare carriage return as a line feed, and so shift the offsets.
    return written.replace(b"\r", b"&#13;") if FORMATS[media] == RdfFormat.RDF_XML else written
