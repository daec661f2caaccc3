"""The DBpedia ontology, in RDF/XML, Turtle or N-Triples."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import polars as pl
from pyoxigraph import Literal, NamedNode, Triple

from ...names.titles import ONTOLOGY
from ..rdf import OWL, RDF_TYPE, RDFS, read_triples
from ..records import BadLines, DumpFile, ReadOptions, RecordBatch, RecordKind, Records
from ..vocabulary.concepts import triple_records

_OWL_TERM = re.compile(
    rb"owl[:#](Class|Ontology|ObjectProperty|DatatypeProperty)\b|(rdfs:|rdf-schema#)subClassOf"
)
_BAD_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`]')
_WIKIDATA_ITEM = re.compile(
    r"<https?://(?:www\.wikidata\.org/\w+|wikidata\.dbpedia\.org/resource)/Q(\d{1,9})>"
)
_RELATIONS = {f"{RDFS}subClassOf": "parent", f"{OWL}equivalentClass": "equivalent"}


def recognise(path: Path, head: bytes) -> DumpFile | None:
    """The source that a file is, if it declares DBpedia's classes rather than merely uses some."""
    owl_terms = len(_OWL_TERM.findall(head))
    if b"dbpedia.org/ontology" not in head or not owl_terms or head.count(b"prefLabel") * 20 > owl_terms:
        return None
    return DumpFile(path, frozenset({RecordKind.CLASSES}), None, partial(_read, path))


def _read(path: Path, options: ReadOptions) -> Records:
    triples = set(read_triples(path, options, lenient=True))
    bad = {t for t in triples if any(isinstance(n, NamedNode) and _BAD_IRI.search(n.value) for n in t)}
    triples -= bad
    yield BadLines(pl.Series(sorted(map(str, bad)), dtype=pl.String))
    schema = dict.fromkeys(("class", "relation", "value"), pl.String)
    yield RecordBatch(RecordKind.CLASSES, pl.DataFrame(_classes(triples), schema, orient="row"))
    yield from triple_records(sorted(f"{triple} ." for triple in triples))


def _local_name(term: object) -> str | None:
    if isinstance(term, NamedNode) and term.value.startswith(ONTOLOGY):
        return term.value.removeprefix(ONTOLOGY)
    return None


def _classes(triples: Iterable[Triple]) -> list[tuple[str, str, str]]:
    classes, labels, edges = set(), defaultdict(list), []
    for triple in triples:
        if not (name := _local_name(triple.subject)):
            continue
        predicate, term = triple.predicate.value, triple.object
        if predicate == f"{RDFS}subClassOf" or (predicate, str(term)) == (RDF_TYPE, f"<{OWL}Class>"):
            classes.add(name)
        if predicate == f"{RDFS}label" and isinstance(term, Literal) and term.language == "en":
            labels[name].append(term.value)
        if predicate in _RELATIONS and (other := _local_name(term)):
            edges.append((name, _RELATIONS[predicate], other))
        if predicate == f"{OWL}equivalentClass" and (item := _WIKIDATA_ITEM.fullmatch(str(term))):
            edges.append((name, "item", item[1]))
    rows = [(name, "label", min(labels[name], default="")) for name in classes]
    return sorted(rows + [edge for edge in edges if edge[0] in classes])
