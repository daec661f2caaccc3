"""The DBpedia ontology, in RDF/XML, Turtle or N-Triples."""

import re
from functools import partial
from pathlib import Path

import polars as pl
from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef
from rdflib.term import Node

from ..titles import ONTOLOGY
from .rdf import read_graph
from .records import BadLines, Batch, Kind, ReadOptions, Records, Source

_OWL_TERM = re.compile(
    rb"owl[:#](Class|Ontology|ObjectProperty|DatatypeProperty)\b|(rdfs:|rdf-schema#)subClassOf"
)
_BAD_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`]')


def recognise(path: Path, head: bytes) -> Source | None:
    if b"dbpedia.org/ontology" not in head or not _OWL_TERM.search(head):
        return None
    if head.count(b"prefLabel") * 20 > len(
        _OWL_TERM.findall(head)
    ):  # a vocabulary that uses some of its classes
        return None
    return Source(path, frozenset({Kind.CLASSES}), None, partial(_read, path))


def _read(path: Path, options: ReadOptions) -> Records:
    graph = read_graph(path, options)
    bad = [
        triple
        for triple in graph
        if any(isinstance(term, URIRef) and _BAD_IRI.search(term) for term in triple)
    ]
    for triple in bad:
        graph.remove(triple)
    yield BadLines(pl.Series(sorted(" ".join(map(str, triple)) for triple in bad), dtype=pl.String))
    schema = dict.fromkeys(("class", "relation", "value"), pl.String)
    yield Batch(Kind.CLASSES, pl.DataFrame(_classes(graph), schema, orient="row"))
    lines = sorted(filter(None, graph.serialize(format="nt").split("\n")))
    yield Batch(Kind.TRIPLES, pl.DataFrame({"line": lines}, {"line": pl.String}))


def _local_name(term: Node) -> str | None:
    return str(term).removeprefix(ONTOLOGY) if str(term).startswith(ONTOLOGY) else None


def _classes(graph: Graph) -> list[tuple[str, str, str]]:
    rows = []
    for node in {*graph.subjects(RDF.type, OWL.Class), *graph.subjects(RDFS.subClassOf)}:
        if not (name := _local_name(node)):
            continue
        labels = graph.objects(node, RDFS.label)
        english = [str(label) for label in labels if isinstance(label, Literal) and label.language == "en"]
        rows.append((name, "label", min(english, default="")))
        for relation, predicate in (("parent", RDFS.subClassOf), ("equivalent", OWL.equivalentClass)):
            others = filter(None, map(_local_name, graph.objects(node, predicate)))
            rows += [(name, relation, other) for other in others]
    return sorted(rows)
