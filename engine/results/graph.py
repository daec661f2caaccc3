"""The labelled keyphrase graph of a text, and its NetworkX, GraphML and Turtle forms."""

import re
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO
from typing import TYPE_CHECKING

from kbindex.names.titles import ONTOLOGY, escape

from ..options.similarity import EDGE_KINDS
from .display import as_html
from .keyphrases import LinkedEntity, Offsets

if TYPE_CHECKING:
    import networkx

CO_OCCURRENCE, RELATEDNESS, ALT_NAME, SUBCLASS, ENTITY_TYPE = EDGE_KINDS

VOCABULARY = "urn:kbindex:graph:"

_MEASURES = ("weight", "closeness", "tf", "idf", "pagerank")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Both writers leave these bare, where a parser would change them or a terminal obey them.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_NOT_IN_UTF8 = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Node:
    id: int  # its position among the nodes
    text: str
    offsets: Offsets
    entities: tuple[LinkedEntity, ...]
    classes: tuple[str, ...]
    weight: float  # from the four below; under the preset, closeness + tf + idf * pagerank
    closeness: float
    tf: int
    idf: float
    pagerank: float


@dataclass(frozen=True, slots=True)
class Edge:
    source: int
    target: int
    kind: str
    weight: float

    @property
    def directed(self) -> bool:
        """The other kinds hold both ways, and are listed once."""
        return self.kind in (SUBCLASS, ENTITY_TYPE)


@dataclass(frozen=True, slots=True)
class KeyphraseGraph:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]

    def _repr_html_(self) -> str | None:
        return as_html("graph", self)

    def to_networkx(self) -> "networkx.MultiDiGraph":
        import networkx

        graph = networkx.MultiDiGraph()
        for node in self.nodes:
            graph.add_node(
                node.id,
                text=node.text,
                offsets=node.offsets,
                entities=tuple(entity.uri for entity in node.entities),
                classes=node.classes,
                **{name: getattr(node, name) for name in _MEASURES},
            )
        for edge in self.edges:
            graph.add_edge(edge.source, edge.target, edge.kind, kind=edge.kind, weight=edge.weight)
        return graph

    def to_graphml(self) -> str:
        """Lists are joined by spaces. A character that XML cannot hold becomes U+FFFD."""
        import networkx

        graph = self.to_networkx()
        for _, fields in graph.nodes(data=True):
            fields["text"] = NOT_IN_XML.sub("\ufffd", fields["text"])
            fields["offsets"] = " ".join(f"{start}-{end}" for start, end in fields["offsets"])
            fields["entities"] = " ".join(fields["entities"])
            fields["classes"] = " ".join(fields["classes"])
        # GraphML takes a key for the edge's id, which must be unique in the whole graph.
        edges = list(graph.edges(data=True))
        graph.clear_edges()
        graph.add_edges_from((u, v, f"e{number}", fields) for number, (u, v, fields) in enumerate(edges))
        file = BytesIO()
        networkx.write_graphml_xml(graph, file, named_key_ids=True)
        return _CONTROL.sub(lambda found: f"&#{ord(found[0])};", file.getvalue().decode())

    def to_turtle(self, document: str | None = None) -> str:
        """Keyphrases and edges are anonymous, so that the Turtle of many documents can be joined."""
        from rdflib import RDF, RDFS, BNode, Graph, Literal, Namespace, URIRef

        terms = Namespace(VOCABULARY)
        rdf = Graph(bind_namespaces="core")
        rdf.bind("kg", terms)
        rdf.bind("dbo", ONTOLOGY)
        # Labels that follow from the content keep the output the same from run to run.
        label = "g" + sha256(ascii((document, self)).encode()).hexdigest()[:12]
        root = BNode(label)
        rdf.add((root, RDF.type, terms.KeyphraseGraph))
        if document is not None:
            rdf.add((root, terms.document, Literal(_NOT_IN_UTF8.sub("\ufffd", document))))
        phrases = [BNode(f"{label}n{node.id}") for node in self.nodes]
        for phrase, node in zip(phrases, self.nodes, strict=True):
            rdf.add((root, terms.keyphrase, phrase))
            rdf.add((phrase, RDFS.label, Literal(_NOT_IN_UTF8.sub("\ufffd", node.text))))
            for name in _MEASURES:
                rdf.add((phrase, terms[name], Literal(getattr(node, name))))
            for entity in node.entities:
                rdf.add((phrase, terms.entity, URIRef(entity.uri)))
            for name in node.classes:
                rdf.add((phrase, terms.concept, URIRef(ONTOLOGY + escape(name))))
            for start, end in node.offsets:
                occurrence = BNode(f"{label}o{start}")
                rdf.add((phrase, terms.occurrence, occurrence))
                rdf.add((occurrence, terms.start, Literal(start)))
                rdf.add((occurrence, terms.end, Literal(end)))
        for number, edge in enumerate(self.edges):
            relation = BNode(f"{label}e{number}")
            rdf.add((root, terms.edge, relation))
            rdf.add((relation, terms.source, phrases[edge.source]))
            rdf.add((relation, terms.target, phrases[edge.target]))
            rdf.add((relation, terms.kind, terms[edge.kind]))
            rdf.add((relation, terms.weight, Literal(edge.weight)))
        return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04X}", rdf.serialize(format="turtle"))
