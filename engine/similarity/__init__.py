"""The similarity of documents, and its explanation."""

from typing import TYPE_CHECKING, Any

from kbindex.errors import check_choice

from ..linking import TAGGING_LINKERS
from ..options.similarity import METHODS, GraphSettings
from ..results.graph import KeyphraseGraph
from ..results.similarity import Similarity
from .base import Measure

if TYPE_CHECKING:
    from kbindex.store.index import Index

    from ..text.document import Document

__all__ = ["Measure", "compare", "describe_graph", "measure", "needs_words"]


def measure(index: "Index", method: str, settings: GraphSettings) -> Measure[Any]:
    """The measure that one of `METHODS` names."""
    check_choice("similarity method", method, METHODS)
    settings.check_suits(method)
    from .blend.measure import Blend  # these load Numba
    from .combined import Mean, Reflexive
    from .esa import ExplicitSemantics
    from .kgm.measure import GraphMatching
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


def compare(a: "Document", b: "Document", method: str, settings: GraphSettings) -> Similarity:
    """The explained similarity of two documents."""
    chosen = measure(a.index, method, settings)
    prepared = chosen.prepare(a), chosen.prepare(b)
    return Similarity(chosen.score(*prepared), method, a.index.fingerprint, chosen.explain(*prepared))


def needs_words(index: "Index", method: str, settings: GraphSettings) -> bool:
    """Whether `prepare` runs spaCy."""
    if method not in ("esa", "topics") and settings.linker in TAGGING_LINKERS:
        return True
    if "kgm" not in method:
        return method == "topics"
    from .kgm.model import fitted
    from .kgm.nodes import runs_pipeline

    return runs_pipeline(index, settings, fitted())


def describe_graph(document: "Document", settings: GraphSettings) -> KeyphraseGraph:
    """A document's keyphrase graph as users get it."""
    from .kgm.graph import build_graph

    return build_graph(document, settings).described
