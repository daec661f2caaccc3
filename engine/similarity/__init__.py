"""The similarity of documents, and its explanation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from numpy.typing import ArrayLike

from kbindex.arrays import Array
from kbindex.errors import QueryError

from ..linking import TAGGING_LINKERS
from ..results.graph import EDGE_KINDS, KeyphraseGraph
from ..results.similarity import Explanation
from .background import Background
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

Prepared = TypeVar("Prepared")


class Measure(Protocol[Prepared]):
    """A symmetric score in [0, 1] that depends on the two documents, the index and the settings alone."""

    def prepare(self, document: "Document") -> Prepared:
        """Analyse a document once. The result can be pickled, and holds no index."""

    def score(self, a: Prepared, b: Prepared) -> float: ...

    def scores(self, prepared: Sequence[Prepared], pairs: ArrayLike) -> Array:
        """The score of each pair of positions in `prepared`: the same as `score` gives, only faster."""

    def explain(self, a: Prepared, b: Prepared) -> Explanation: ...


def measure(index: "Index", method: str, settings: GraphSettings) -> Measure[Any]:
    if method not in METHODS:
        raise QueryError(f"{method!r} is not a similarity method; choose from {', '.join(METHODS)}")
    settings.check_suits(method)
    from .blend import Blend  # these load Numba
    from .esa import ExplicitSemantics
    from .kgm import GraphMatching
    from .mean import Mean
    from .topics import SharedTopics

    if method == "blend":
        return Blend(index, settings)
    if method == "topics":
        return SharedTopics(index)
    if method == "esa":
        return ExplicitSemantics(index)
    if method == "kgm+esa":
        return Mean(GraphMatching(index, settings), ExplicitSemantics(index))
    return GraphMatching(index, settings)


def needs_words(method: str, settings: GraphSettings) -> bool:
    """Whether `prepare` runs spaCy."""
    return "kgm" in method or method == "topics" or (method == "blend" and settings.linker in TAGGING_LINKERS)


def describe_graph(document: "Document", settings: GraphSettings) -> KeyphraseGraph:
    from .graph import build_graph

    return build_graph(document, settings).described
