"""A document's candidate phrases with what the knowledge base says of them, each worked out on demand."""

from typing import TYPE_CHECKING

import numpy as np

from kbindex.util.arrays import Array, Ragged, spans
from kbindex.util.locks import cached_property

from ..options.similarity import CONFIDENCE
from ..results.keyphrases import Keyphrase
from .entities import MentionedEntities
from .phrases import NOUN_PHRASES, Grammar, Phrase, match_phrases
from .units import Units

if TYPE_CHECKING:
    from ..text.document import Document

Ranking = list[tuple[int, float]]  # rows of `PhraseCandidates.phrases` with their scores, the best first


def settled(scores: Array) -> Array:
    """Scores that differ only by the order in which they were summed become equal."""
    return scores.round(10)


class PhraseCandidates:
    """What every method is given. `linker` finds the phrases' entities, if they score `confidence`."""

    def __init__(
        self,
        document: "Document",
        linker: str,
        confidence: float = CONFIDENCE,
        grammar: Grammar = NOUN_PHRASES,
    ) -> None:
        self.document = document
        self.units = Units.of(document.words)
        self._grammar = grammar
        self.mentioned = MentionedEntities(document, linker, confidence)

    def __len__(self) -> int:
        return len(self.phrases)

    @cached_property
    def phrases(self) -> list[Phrase]:
        return match_phrases(self.units, self._grammar)

    @cached_property
    def tf(self) -> Array:
        return np.array([len(phrase.offsets) for phrase in self.phrases], np.int64)

    @cached_property
    def members(self) -> Ragged:
        """The units of each phrase's first occurrence."""
        tokens = np.array([token for phrase in self.phrases for token in phrase.tokens[0]], np.int64)
        bounds = self.units.firsts.searchsorted(tokens)
        return Ragged(*spans(bounds[::2], bounds[1::2] - bounds[::2]))

    def most_frequent(self, count: int) -> Array:
        """The rows of so many phrases, in order of first occurrence. Ties go to the first."""
        return np.sort(np.argsort(-self.tf, kind="stable")[:count])

    def occurrences_of(self, rows: Array) -> tuple[Array, Array]:
        """Each occurrence of some phrases, in order: its phrase's place in `rows`, and its first unit."""
        phrases = self.phrases
        firsts = np.array([first for row in rows.tolist() for first, _ in phrases[row].tokens], np.int64)
        order = firsts.argsort()
        owners = np.arange(len(rows)).repeat(self.tf[rows])
        return owners[order], self.units.firsts.searchsorted(firsts[order])

    def best(self, scores: Array, top: int, rows: Array | None = None) -> Ranking:
        """Rank all phrases, or those in `rows`. Ties go to the more frequent, then to the first."""
        rows, scores = np.arange(len(self)) if rows is None else rows, settled(scores)
        order = np.lexsort((rows, -self.tf[rows], -scores))[:top]
        return list(zip(rows[order].tolist(), scores[order].tolist(), strict=True))

    @cached_property
    def idf(self) -> Array:
        return phrase_idf(self.document, self.phrases)

    def entities(self, row: int) -> list[int]:
        """The document's entities whose title, or one of whose mentions, is found in a phrase."""
        return self.mentioned.within(self.phrases[row], self.document.words)

    def keyphrase(self, row: int, score: float) -> Keyphrase:
        phrase = self.phrases[row]
        entities = self.mentioned.described(phrase, self.document.words)
        return Keyphrase(phrase.text, score, phrase.offsets, entities)


def phrase_idf(document: "Document", phrases: list[Phrase]) -> Array:
    """log2(N / df) over the knowledge base. A phrase is as rare as the rarest name within it."""
    index, matches = document.index, document.matches
    if not phrases:
        return np.zeros(0)
    names, name_rows = np.unique(matches.names, return_inverse=True)
    if total := index.manifest.counts["texts"]:
        counts = index.names.frequency(names).astype(np.int64)
    else:
        total, senses = index.linking_pages, index.names.senses(names)
        counts = np.zeros(len(names), np.int64)
        np.maximum.at(counts, senses.owners(), index.indegree[senses.entities].astype(np.int64))

    occurrences = sorted((*span, row) for row, phrase in enumerate(phrases) for span in phrase.offsets)
    starts, ends, rows = np.array(occurrences).T
    around = np.searchsorted(starts, matches.starts, "right") - 1
    inside = (around >= 0) & (matches.ends <= ends[around])
    df = np.full(len(phrases), np.inf)
    np.minimum.at(df, rows[around[inside]], counts[name_rows[inside]].astype(np.float64))
    df[np.isinf(df)] = 0  # words that the knowledge base has never met
    idf: Array = np.log2((total + 1) / (df + 1))
    return idf
