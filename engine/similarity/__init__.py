"""The similarity of documents, and its explanation."""

from typing import TYPE_CHECKING, Any

from kbindex.errors import check_choice

from ..linking import TAGGING_LINKERS
from ..results.graph import EDGE_KINDS, KeyphraseGraph
from .background import Background
from .base import Measure
from .settings import CLASS_MATCHES, PAGERANK_SOURCES, PARTS, GraphSettings

if TYPE_CHECKING:
    from kbindex.store.index import Index

    from ..text.document import Document

__all__ = [
    "CLASS_MATCHES",
    "DEFAULT_METHOD",
    "EDGE_KINDS",
    "METHODS",
    "PAGERANK_SOURCES",
    "PARTS",
    "Background",
    "GraphSettings",
    "Measure",
    "describe_graph",
    "measure",
    "needs_words",
]

METHODS = ("blend", "kgm", "esa", "kgm+esa", "topics")
DEFAULT_METHOD = "blend"


def measure(index: "Index", method: str, settings: GraphSettings) -> Measure[Any]:
    """The measure that one of `METHODS` names."""
    check_choice("similarity method", method, METHODS)
    settings.check_suits(method)
    from .blend import Blend  # these load Numba
    from .combined import Mean, Reflexive
    from .esa import ExplicitSemantics
    from .kgm import GraphMatching
    from .topics import SharedTopics

    if method == "blend":
        return Blend(index, settings)
    if method == "topics":
        return Reflexive(SharedTopics(index))
    if method == "esa":
        return Reflexive(ExplicitSemantics(index))
    if method == "kgm+esa":
        return Reflexive(Mean(GraphMatching(index, settings), ExplicitSemantics(index)))
    return Reflexive(GraphMatching(index, settings))


def needs_words(method: str, settings: GraphSettings) -> bool:
    """Whether `prepare` runs spaCy."""
    return "kgm" in method or method == "topics" or (method == "blend" and settings.linker in TAGGING_LINKERS)


def describe_graph(document: "Document", settings: GraphSettings) -> KeyphraseGraph:
    """A document's keyphrase graph as users get it."""
    from .graph import build_graph

    return build_graph(document, settings).described
