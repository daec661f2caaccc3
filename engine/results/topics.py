"""The topics of a document, and the graph of concepts that they were found in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .display import as_html
from .exports import annif_lines, turtle
from .keyphrases import Offsets

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True, slots=True)
class Support:
    """A shortest way up from a term of the text to a topic."""

    term: str
    offsets: Offsets
    labels: tuple[str, ...]  # first the term's own concept, or a page that uses the term; last the topic
    uris: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Topic:
    label: str
    uri: str
    score: float
    paths: tuple[Support, ...]  # one for each term below it, the shortest first

    @property
    def bounded_score(self) -> float:
        """From 0 to 1, as Annif's scores are."""
        return self.score / (1 + self.score)


@dataclass(frozen=True, slots=True)
class Concept:
    label: str
    uri: str
    score: float
    frequency: int  # terms below it
    genericity: int  # concepts below it, itself included
    diversity: int  # terms that reach it by a link of their own


@dataclass(frozen=True, slots=True)
class Keyword:
    label: str  # as the text first has it
    uri: str  # of its entity
    score: float
    entity: str
    concept: str | None  # the URI of its node in the graph, or None if the entity has no category
    offsets: Offsets


@dataclass(frozen=True, slots=True)
class Rival:
    entity: str
    uri: str
    score: float


@dataclass(frozen=True, slots=True)
class Sense:
    """What an ambiguous term was taken to mean. Its score and its alternatives' add up to 1."""

    text: str
    entity: str
    uri: str
    score: float
    offsets: Offsets
    alternatives: tuple[Rival, ...]


@dataclass(frozen=True, slots=True)
class Broader:
    source: str  # the URI of a concept
    target: str  # and of its parent


@dataclass(frozen=True, slots=True)
class ConceptGraph:
    """A document's DAG. Every node comes before its parents."""

    terms: tuple[Keyword, ...]
    nodes: tuple[Concept, ...]
    edges: tuple[Broader, ...]

    def to_networkx(self) -> "networkx.DiGraph[str]":
        """Nodes are URIs, and edges lead upwards. A node's `terms` are those that name it."""
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph()
        for node in self.nodes:
            fields = ("label", "score", "frequency", "genericity", "diversity")
            terms = [term.label for term in self.terms if term.concept == node.uri]
            graph.add_node(node.uri, terms=terms, **{name: getattr(node, name) for name in fields})
        graph.add_edges_from((edge.source, edge.target) for edge in self.edges)
        return graph


@dataclass(frozen=True, slots=True)
class Topics:
    """The first three lists come best first, and the senses in text order."""

    topics: tuple[Topic, ...]
    concepts: tuple[Concept, ...]
    keywords: tuple[Keyword, ...]
    senses: tuple[Sense, ...]
    graph: ConceptGraph

    def _repr_html_(self) -> str | None:
        return as_html("topics", self)

    def to_annif(self) -> str:
        """The topics as Annif's suggestions."""
        return annif_lines((topic.uri, topic.label, topic.bounded_score) for topic in self.topics)

    def to_turtle(self, document: str | None = None) -> str:
        """Dublin Core subjects, with the SKOS concepts that lead up to them. Many of these can be joined."""
        paths = [[(topic.uri, topic.label)] for topic in self.topics]
        paths += [list(zip(p.uris, p.labels, strict=True)) for topic in self.topics for p in topic.paths]
        return turtle(document, paths, [keyword.label for keyword in self.keywords])
