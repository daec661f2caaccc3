"""A SKOS or plain RDF vocabulary in Turtle, N-Triples or RDF/XML. The parser can fetch nothing."""

import codecs
import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import polars as pl
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from ..errors import DumpError
from ..names.table import Concept
from ..titles import ONTOLOGY, in_language, page_title
from .concepts import concept_records
from .dbpedia import RDF_TYPE, RDFS, SKOS
from .records import Batch, Kind, ReadOptions, Records, Source, Unusable
from .streams import blocks

LARGEST = 1 << 30  # bytes, as a vocabulary is read into memory

_OWL, _XL = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2008/05/skos-xl#"
_LABELS = (f"{SKOS}prefLabel", f"{_XL}prefLabel", f"{RDFS}label")
_ALIASES = tuple(prefix + name for prefix in (SKOS, _XL) for name in ("altLabel", "hiddenLabel"))
_DESCRIPTIONS = (f"{SKOS}definition", f"{RDFS}comment", f"{SKOS}scopeNote")
_BROADER = (f"{SKOS}broader", f"{RDFS}subClassOf")
_SAME = (f"{SKOS}exactMatch", f"{_OWL}sameAs")
_NO_CONCEPT = re.compile(r"#(ConceptScheme|(Ordered)?Collection|Ontology|Label|\w*Property)$")

_XML = re.compile(rb"\s*<(\?xml|!|(\w+:)?RDF\s)")
_TURTLE = re.compile(rb"(?:\s|#.*)*+(?:@?(?i:prefix|base)\s|(?:<[^\s<>]*>|_:\S+)\s+(?:<|a\s))")
_OF_LABELS = re.compile(rb"skos/core#|skos-xl#|rdf-schema#")
_OF_DATA_SETS = re.compile(rb"dataid\.dbpedia\.org|rdfs\.org/ns/void#")

Node = NamedNode | BlankNode
Graph = dict[Node, dict[str, list[object]]]  # objects by subject and predicate


def recognise(path: Path, head: bytes) -> Source | None:
    head = head.removeprefix(codecs.BOM_UTF8)
    if not _OF_LABELS.search(head):
        return None
    if head.lstrip()[:1] in b"[{" and b'"@id"' in head:
        raise Unusable("JSON-LD is not read, as its contexts lie on the web; convert it to Turtle")
    is_xml = bool(_XML.match(head)) and b"RDF" in head
    describes_a_release = _OF_DATA_SETS.search(head) and b"prefLabel" not in head
    if describes_a_release or not (is_xml or _TURTLE.match(head)):
        return None
    syntax = RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE
    return Source(path, frozenset({Kind.CONCEPTS}), None, partial(_read, path, syntax))


def _read(path: Path, syntax: RdfFormat, options: ReadOptions) -> Records:
    graph, lines = _parse(path, syntax, options)
    concepts = _concepts(graph, options.language)
    if not any(concept.names for concept in concepts):
        tags = {tag for node in graph for _, tag in _literals(graph, node, _LABELS) if tag}
        advice = "give its concepts skos:prefLabel or rdfs:label, or leave the file out"
        if tags and concepts:
            advice = (
                f"it has {', '.join(sorted(tags))}, so build it alone with --pipeline blank:{min(tags)[:2]}"
            )
        raise DumpError(f"{path}: no concept has a label in '{options.language}'; {advice}")
    yield from concept_records(concepts)
    yield Batch(Kind.TRIPLES, pl.DataFrame({"line": lines}))


def _parse(path: Path, syntax: RdfFormat, options: ReadOptions) -> tuple[Graph, list[str]]:
    content = bytearray()
    for block in blocks(path, options):
        content += block
        if len(content) > LARGEST:
            raise DumpError(f"{path}: a vocabulary of over {LARGEST >> 30} GB; split it into several files")
    text = bytes(content).removeprefix(codecs.BOM_UTF8)
    graph: Graph = defaultdict(lambda: defaultdict(list))
    lines = []
    try:
        # The XML parser takes the end of the file for the end of every open element.
        if syntax == RdfFormat.RDF_XML and not re.search(rb"RDF\s*>\s*(<!--.*-->\s*)?\Z", text[-9999:], re.S):
            raise SyntaxError("it is cut short")
        for quad in parse(text, syntax, base_iri="urn:kbindex:base/", rename_blank_nodes=True):
            if isinstance(subject := quad.subject, Node):
                graph[subject][quad.predicate.value].append(quad.object)
            lines.append(f"{quad.triple} .")
    except SyntaxError as error:
        cause = " ".join(str(error).split())[:200]
        raise DumpError(f"{path}: not valid RDF ({cause}); mend it, or download it again") from error
    return dict(graph), lines


def _literals(graph: Graph, node: Node, predicates: tuple[str, ...]) -> list[tuple[str, str]]:
    """Texts with their language tags, in the order of the predicates."""
    found = []
    for predicate in predicates:
        terms = graph[node].get(predicate, [])
        if predicate.startswith(_XL):
            labels = (graph[term] for term in terms if isinstance(term, Node) and term in graph)
            terms = [form for label in labels for form in label.get(f"{_XL}literalForm", [])]
        texts = ((term.value.strip(), term.language or "") for term in terms if isinstance(term, Literal))
        found += sorted(pair for pair in texts if pair[0])
    return found


def _concepts(graph: Graph, language: str) -> list[Concept]:
    def texts(node: Node, predicates: tuple[str, ...]) -> list[str]:
        return [text for text, tag in _literals(graph, node, predicates) if in_language(tag, language)]

    def uris(node: Node, *predicates: str) -> list[str]:
        terms = (term for predicate in predicates for term in graph[node].get(predicate, []))
        return [term.value for term in terms if isinstance(term, NamedNode)]

    concepts = {}
    for node in graph:
        labels, types = _literals(graph, node, _LABELS), uris(node, RDF_TYPE)
        if isinstance(node, BlankNode) or not labels or any(map(_NO_CONCEPT.search, types)):
            continue
        names = texts(node, _LABELS)
        concepts[node] = Concept(
            uri=node.value,
            label=names[0] if names else labels[0][0],
            names=names,
            aliases=texts(node, _ALIASES),
            description=next(iter(texts(node, _DESCRIPTIONS)), ""),
            types=[uri.removeprefix(ONTOLOGY) for uri in types if uri.startswith(ONTOLOGY)],
            broader=uris(node, *_BROADER),
            links=uris(node, *graph[node]),
            same_as=[
                title for uri in (node.value, *uris(node, *_SAME)) if (title := page_title(uri, language))
            ],
        )
    by_uri = {concept.uri: concept for concept in concepts.values()}
    for node, concept in concepts.items():
        for uri in by_uri.keys() & uris(node, f"{SKOS}narrower"):
            by_uri[uri].broader.append(concept.uri)
        for uri in by_uri.keys() & uris(node, f"{SKOS}related"):
            by_uri[uri].links.append(concept.uri)
    return list(concepts.values())
