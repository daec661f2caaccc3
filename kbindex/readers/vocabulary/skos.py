"""A SKOS or plain RDF vocabulary in Turtle, N-Triples or RDF/XML."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from sys import intern

from pyoxigraph import Literal, NamedNode

from ...errors import DumpError
from ...names.table import UserConcept
from ...names.titles import ONTOLOGY, in_language, page_title
from ..allowance import Allowance
from ..rdf import OWL, RDF_TYPE, RDFS, SKOS, is_xml, read_triples
from ..records import DumpFile, ReadOptions, RecordKind, Records, Unusable
from .concepts import concept_records, triple_records
from .retired import hand_over

_XL = "http://www.w3.org/2008/05/skos-xl#"
_LABELS = (f"{SKOS}prefLabel", f"{_XL}prefLabel", f"{RDFS}label")
_ALIASES = tuple(prefix + name for prefix in (SKOS, _XL) for name in ("altLabel", "hiddenLabel"))
_DESCRIPTIONS = (f"{SKOS}definition", f"{RDFS}comment", f"{SKOS}scopeNote")
_LITERAL_FORM = f"{_XL}literalForm"
_OF_TEXTS = frozenset({*_LABELS, *_ALIASES, *_DESCRIPTIONS, _LITERAL_FORM})
_ISO, _DCT = "http://purl.org/iso25964/skos-thes#", "http://purl.org/dc/terms/"
_BROADER = (f"{SKOS}broader", f"{RDFS}subClassOf", f"{_ISO}superGroup", f"{_ISO}superOrdinate")
_NARROWER = (f"{SKOS}narrower", f"{SKOS}member", f"{_ISO}subGroup", f"{_ISO}subordinateArray")
_SAME = (f"{SKOS}exactMatch", f"{OWL}sameAs")
_NO_CONCEPT = re.compile(r"#(ConceptScheme|Ontology|Label|\w*Property)$")
# The types of groups and classification nodes in SKOS, ISO 25964, STW, the Finto vocabularies and Getty's.
_GROUP = re.compile(
    r"(skos/core#(Ordered)?Collection|skos-thes#(ConceptGroup|ThesaurusArray)|zbw-extensions/Thsys"
    r"|-meta/([\d-]+/)?(Hierarchy|\w*GroupConcept)|getty\.edu/ontology#(GuideTerm|Facet|Hierarchy))$"
)
_DEPRECATED = f"{OWL}deprecated"
_RETIRED = re.compile(r"[#/](Deprecated(Class|Concept|Authority)|ObsoleteSubject)$")
_REPLACED_BY = re.compile(r"[#/]((is|deprecated)?[rR]eplacedBy|supersededBy|useInstead|IAO_0100001)$")

_TURTLE = re.compile(rb"(?:\s|#.*)*+(?:@?(?i:prefix|base)\s|(?:<[^\s<>]*>|_:\S+)\s+(?:<|a\s))")
_OF_LABELS = re.compile(rb"skos/core#|skos-xl#|rdf-schema#")
_OF_DATA_SETS = re.compile(rb"dataid\.dbpedia\.org|rdfs\.org/ns/void#")

_BYTES_A_TRIPLE = 330
_NO_URI = "_:"  # begins the key of any other node

# By subject: the predicate, and a text with its language tag or a node with None. Plain, to save memory.
Graph = dict[str, list[tuple[str, str, str | None]]]


def recognise(path: Path, head: bytes) -> DumpFile | None:
    """The source that a file is, if it is RDF that uses SKOS or RDFS."""
    head = head.removeprefix(codecs.BOM_UTF8)
    if not _OF_LABELS.search(head):
        return None
    if head.lstrip()[:1] in b"[{" and b'"@id"' in head:
        raise Unusable("JSON-LD is not read, as its contexts lie on the web; convert it to Turtle")
    describes_a_release = _OF_DATA_SETS.search(head) and b"prefLabel" not in head
    if describes_a_release or not ((is_xml(head) and b"RDF" in head) or _TURTLE.match(head)):
        return None
    return DumpFile(path, frozenset({RecordKind.CONCEPTS}), None, partial(_read, path))


def _read(path: Path, options: ReadOptions) -> Records:
    graph: Graph = defaultdict(list)
    yield from triple_records(_parse(path, options, graph))
    concepts = _concepts(graph, options.language)
    if not any(concept.names or (concept.aliases and not concept.assignable) for concept in concepts):
        tags = {tag for node in graph for _, tag in _literals(graph, node, _LABELS) if tag}
        advice = "give its concepts skos:prefLabel or rdfs:label, or leave the file out"
        if tags and concepts:
            advice = (
                f"it has {', '.join(sorted(tags))}, so build it alone with `pipeline='blank:{min(tags)[:2]}'`"
            )
        raise DumpError(f"{path}: no concept has a label in '{options.language}'; {advice}")
    graph.clear()
    yield from concept_records(concepts)


def _parse(path: Path, options: ReadOptions, graph: Graph) -> Iterator[str]:
    """Every triple as a line of N-Triples. Those that can say something of a concept also go in `graph`."""
    allowance = Allowance(options)
    for triple in read_triples(path, options):
        line, predicate, term = f"{triple} .", intern(triple.predicate.value), triple.object
        is_kept = predicate in _OF_TEXTS or not isinstance(term, Literal)
        if not allowance.take(len(line) // 2 + _BYTES_A_TRIPLE * is_kept):  # the document is held too
            continue
        yield line
        if not isinstance(term, Literal):
            graph[_node(triple.subject)].append((predicate, _node(term), None))
        elif predicate == _DEPRECATED and term.value.strip().lower() in ("true", "1"):
            graph[_node(triple.subject)].append((RDF_TYPE, f"{OWL}DeprecatedClass", None))
        elif predicate in _OF_TEXTS:
            graph[_node(triple.subject)].append((predicate, term.value.strip(), intern(term.language or "")))
    allowance.require(f"the triples of {path.name}")


def _node(term: object) -> str:
    return intern(term.value if isinstance(term, NamedNode) else f"{_NO_URI}{term}")


def _literals(graph: Graph, node: str, predicates: tuple[str, ...]) -> list[tuple[str, str]]:
    """Texts with their language tags, in the order of the predicates."""
    found = []
    for predicate, value, tag in graph.get(node, ()):
        if predicate in predicates:
            forms = [(value, tag)]
            if predicate.startswith(_XL):
                forms = [(text, tag) for of, text, tag in graph.get(value, ()) if of == _LITERAL_FORM]
            rank = predicates.index(predicate)
            found += [(rank, text, tag) for text, tag in forms if text and tag is not None]
    return [(text, tag) for _, text, tag in sorted(found)]


def _concepts(graph: Graph, language: str) -> list[UserConcept]:
    def texts(node: str, predicates: tuple[str, ...]) -> list[str]:
        return [text for text, tag in _literals(graph, node, predicates) if in_language(tag, language)]

    def uris(node: str, *predicates: str) -> list[str]:
        return [
            value for predicate, value, tag in graph.get(node, ()) if tag is None and predicate in predicates
        ]

    @cache
    def is_group(kind: str) -> bool:
        return any(map(_GROUP.search, (kind, *uris(kind, f"{RDFS}subClassOf"))))

    replaces = cache(_REPLACED_BY.search)
    concepts, replacements = {}, {}
    for node, statements in graph.items():
        labels, types = _literals(graph, node, _LABELS), uris(node, RDF_TYPE)
        successors = [value for predicate, value, tag in statements if tag is None and replaces(predicate)]
        if node.startswith(_NO_URI) or not (labels or successors) or any(map(_NO_CONCEPT.search, types)):
            continue
        if successors or any(map(_RETIRED.search, types)):
            replacements[node] = successors
        # A class such as STW's Descriptor describes the vocabulary, and is no subject in it.
        is_kind = is_group(node) or f"{SKOS}Concept" in uris(node, f"{RDFS}subClassOf")
        assignable = not is_kind and not any(map(is_group, types))
        same = (node, *uris(node, *_SAME)) if assignable else ()
        names = [text for text, tag in labels if in_language(tag, language)]
        concepts[node] = UserConcept(
            uri=node,
            label=names[0] if names else labels[0][0] if labels else node,
            names=names,
            aliases=texts(node, _ALIASES),
            description=next(iter(texts(node, _DESCRIPTIONS)), ""),
            types=[uri.removeprefix(ONTOLOGY) for uri in types if uri.startswith(ONTOLOGY)],
            broader=uris(node, *_BROADER),
            links=[value for _, value, tag in statements if tag is None],
            same_as=[title for uri in same if (title := page_title(uri, language))],
            assignable=assignable,
        )
    for node in concepts:
        for uri in concepts.keys() & uris(node, *_NARROWER):
            concepts[uri].broader.append(node)
        for uri in concepts.keys() & uris(node, f"{SKOS}related"):
            concepts[uri].links.append(node)
        for uri in replacements.keys() & uris(node, f"{_DCT}replaces"):
            replacements[uri].append(node)
    hand_over(concepts, replacements)
    return list(concepts.values())
