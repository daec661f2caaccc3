"""Keyphrase extraction: one file a method, all with one signature."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from kbindex import Index

from ..linking import LEAST_SCORE
from ..options.similarity import CONFIDENCE
from ..options.text import DEFAULT_LINKER, LINKAGES, PAPER_LINKER, PICKS
from ..results.keyphrases import Keyphrase
from .candidates import PhraseCandidates, Ranking
from .entities import MentionedEntities
from .kcore import kcore, wkcore
from .phrases import NOUN_PHRASES
from .pretopology import TERMS, pretopology
from .salience.ranking import salience, salient_keyphrases
from .salience.tagger import stands_in_for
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
    confidence = _cut_of(linker) if confidence is None else confidence
    candidates = PhraseCandidates(document, linker, confidence, _OWN_GRAMMARS.get(method, NOUN_PHRASES))
    return candidates, METHODS[method](candidates, top)


def needs_pipeline(index: Index | None, method: str) -> bool:
    """The default method has a small tagger of its own for the default pipeline."""
    return method != "salience" or index is None or not stands_in_for(index)


def keyphrases(
    document: "Document", method: str, top: int, linker: str | None, *, as_tagged: bool = False
) -> tuple[Keyphrase, ...]:
    """At most `top` keyphrases, the best first. `linker` gives their entities; None is the method's own.

    With `as_tagged`, every method reads `document.words`.
    """
    linker = linker or (PAPER_LINKER if method == "wikirank" else DEFAULT_LINKER)
    if not as_tagged and document.has_index and not needs_pipeline(document.index, method):
        return salient_keyphrases(document, top, MentionedEntities(document, linker, _cut_of(linker)))
    candidates, ranking = rank(document, method, top, linker)
    return tuple(candidates.keyphrase(row, score) for row, score in ranking)


def _cut_of(linker: str) -> float:
    return LEAST_SCORE if linker == DEFAULT_LINKER else CONFIDENCE
