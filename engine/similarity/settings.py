"""The parameters of similarity: mostly those of keyphrase graphs and of their matching."""

from dataclasses import dataclass, fields
from typing import Self

from kbindex.errors import QueryError, check_choice

from ..keyphrases import METHODS as KEYPHRASE_METHODS
from ..keyphrases.candidates import CONFIDENCE
from ..linking import LINKERS, PAPER_LINKER
from ..results.graph import EDGE_KINDS
from .background import Background

PAGERANK_SOURCES = ("graph", "wikipedia")
CLASS_MATCHES = ("substring", "words")
PARTS = ("words", "entities", "context", "concepts", "theme")  # of the default measure


@dataclass(frozen=True, slots=True)
class GraphSettings:
    """The settings of any method of similarity. A value out of range is refused at once."""

    linker: str | None = None  # by default TagMe for keyphrase graphs, and the context linker otherwise
    edges: tuple[str, ...] = EDGE_KINDS
    pagerank: str = "graph"
    class_match: str = "substring"  # how a keyphrase is compared with the names of classes
    background: Background | None = None  # gives idf and co-occurrence counts
    beta: float = 0.71  # the share of the nodes in the score; the rest is the edges'
    relatedness: float = 0.52  # entities related above this are joined by an edge
    confidence: float = CONFIDENCE  # the linker's cut
    parts: tuple[str, ...] = PARTS  # those of the default measure that count
    keyphrases: str = "wikirank"  # the method that gives the nodes

    def __post_init__(self) -> None:
        check_choice("linker", self.linker or PAPER_LINKER, LINKERS)
        check_choice("keyphrase method", self.keyphrases, KEYPHRASE_METHODS)
        check_choice("source of PageRank", self.pagerank, PAGERANK_SOURCES)
        check_choice("way to match classes", self.class_match, CLASS_MATCHES)
        for kind in self.edges:
            check_choice("kind of edge", kind, EDGE_KINDS)
        for part in self.parts:
            check_choice("part of the default measure", part, PARTS)
        for name in ("beta", "relatedness", "confidence"):
            if not 0 <= getattr(self, name) <= 1:
                raise QueryError(f"{name} is {getattr(self, name)}; give a number from 0 to 1")

    def check_suits(self, method: str) -> None:
        """Refuse a setting that the method would ignore."""
        plain = GraphSettings(linker=self.linker)
        for field in fields(self):
            owner = "blend" if field.name == "parts" else "kgm"
            if owner not in method and getattr(self, field.name) != getattr(plain, field.name):
                raise QueryError(f"{method} has no setting {field.name}; drop it, or choose --method {owner}")

    @classmethod
    def paper(cls) -> Self:
        """Table III. The paper also took its test set as the `background`, which is the caller's to give."""
        return cls(linker="tagme")
