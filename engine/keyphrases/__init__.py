"""Keyphrase extraction: one file a method, all with one signature."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ..linking import LEAST_SCORE
from ..options.similarity import CONFIDENCE
from ..options.text import DEFAULT_LINKER, LINKAGES, PAPER_LINKER, PICKS
from ..results.keyphrases import Keyphrase
from .candidates import PhraseCandidates, Ranking
from .kcore import kcore, wkcore
from .phrases import NOUN_PHRASES
from .pretopology import TERMS, pretopology
from .salience.ranking import salience
from .singlerank import singlerank
from .textrank import textrank
from .tfidf import tfidf
from .topicrank import topicrank
from .wikirank import wikirank

if TYPE_CHECKING:
    from ..text.document import Document

METHODS: dict[str, Callable[[PhraseCandidates, int], Ranking]] = {
    "salience": salience,
    "wikirank": wikirank,
    "tfidf": tfidf,
    "textrank": textrank,
    "singlerank": singlerank,
    "topicrank": topicrank,
    "kcore": kcore,
    "wkcore": wkcore,
    "pretopology": pretopology,
    **{
        f"topicrank-{linkage}-{pick}": partial(topicrank, linkage=linkage, pick=pick)
        for linkage in LINKAGES
        for pick in PICKS
    },
}
_OWN_GRAMMARS = {"pretopology": TERMS}


def rank(
    document: "Document", method: str, top: int, linker: str, confidence: float | None = None
) -> tuple[PhraseCandidates, Ranking]:
    """A document's candidates, and the best `top` of them by a method. Each linker has its own cut."""
    if confidence is None:
        confidence = LEAST_SCORE if linker == DEFAULT_LINKER else CONFIDENCE
    candidates = PhraseCandidates(document, linker, confidence, _OWN_GRAMMARS.get(method, NOUN_PHRASES))
    return candidates, METHODS[method](candidates, top)


def keyphrases(document: "Document", method: str, top: int, linker: str | None) -> tuple[Keyphrase, ...]:
    """At most `top` keyphrases, the best first. `linker` gives their entities; None is the method's own."""
    linker = linker or (PAPER_LINKER if method == "wikirank" else DEFAULT_LINKER)
    candidates, ranking = rank(document, method, top, linker)
    return tuple(candidates.keyphrase(row, score) for row, score in ranking)
