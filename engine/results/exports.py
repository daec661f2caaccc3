"""Subjects and topics in the formats that libraries exchange: Annif's, and Dublin Core with SKOS."""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import pairwise

from .subjects import Subject

Labelled = tuple[str, str]  # a URI and its label

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def subjects_to_annif(subjects: Iterable[Subject]) -> str:
    """Subjects as Annif's suggestions."""
    return annif_lines((subject.uri, subject.label, subject.score) for subject in subjects)


def subjects_to_turtle(subjects: Iterable[Subject], document: str | None = None) -> str:
    """Dublin Core subjects, each a labelled SKOS concept. Many of these can be joined."""
    return turtle(document, [[(subject.uri, subject.label)] for subject in subjects])


def annif_lines(suggestions: Iterable[tuple[str, str, float]]) -> str:
    """A line for each URI, label and score."""
    return "".join(f"<{uri}>\t{_one_line(label)}\t{score:.4f}\n" for uri, label, score in suggestions)


def turtle(document: str | None, paths: Sequence[Sequence[Labelled]], keywords: Sequence[str] = ()) -> str:
    """Describe a document. Each path leads up through broader concepts, and ends in one of its subjects."""
    from rdflib import DC, DCTERMS, RDF, SKOS, BNode, Graph, Literal, URIRef

    rdf = Graph(bind_namespaces="core")
    for prefix, namespace in (("dc", DC), ("dcterms", DCTERMS), ("skos", SKOS)):
        rdf.bind(prefix, namespace)
    # A label that follows from the content keeps the output the same from run to run.
    root = BNode("d" + sha256(ascii((document, paths, keywords)).encode()).hexdigest()[:12])
    if document is not None:
        rdf.add((root, DCTERMS.identifier, Literal(_one_line(document))))
    for keyword in keywords:
        rdf.add((root, DC.subject, Literal(_one_line(keyword))))
    for path in paths:
        rdf.add((root, DCTERMS.subject, URIRef(path[-1][0])))
        for uri, label in path:
            rdf.add((URIRef(uri), RDF.type, SKOS.Concept))
            rdf.add((URIRef(uri), SKOS.prefLabel, Literal(_one_line(label))))
        for (child, _), (parent, _) in pairwise(path):
            rdf.add((URIRef(child), SKOS.broader, URIRef(parent)))
    return rdf.serialize(format="turtle")


def _one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
