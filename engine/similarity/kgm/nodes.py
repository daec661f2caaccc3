"""The keyphrases that become a graph's nodes."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...keyphrases import needs_pipeline, rank
from ...keyphrases.candidates import phrase_idf
from ...keyphrases.entities import MentionedEntities
from ...keyphrases.phrases import Phrase
from ...keyphrases.salience.ranking import scored_batch
from ...keyphrases.tfidf import word_count
from ...linking import link
from ...options.similarity import CONFIDENCE, GraphSettings
from ...options.text import DEFAULT_LINKER
from ...text.document import Document
from ...text.words import Tag
from .model import MatchingModel

FEWEST_NODES, MOST_NODES = 5, 40
PAPER_DENSITY = 0.8  # eight keyphrases for 100 words, as in its Table II


class NodePhrases(NamedTuple):
    """The best first."""

    phrases: list[Phrase]
    entities: list[list[int]]
    idf: Array
    sentences: Array  # of each token that `Phrase.tokens` can mean


def graph_size(words: int, density: float = PAPER_DENSITY) -> int:
    return min(max(round(density * math.sqrt(words)), FEWEST_NODES), MOST_NODES)


def runs_pipeline(index: Index, settings: GraphSettings, model: MatchingModel) -> bool:
    """Whether the keyphrases come from spaCy's words, as those of a background collection do."""
    return bool(settings.background) or needs_pipeline(index, settings.keyphrases or model.keyphrases)


def node_phrases(document: Document, settings: GraphSettings, model: MatchingModel) -> NodePhrases:
    density, linker = PAPER_DENSITY if settings.preset else model.density, settings.linker or DEFAULT_LINKER
    confidence = settings.confidence
    if confidence is None:
        confidence = model.confidence if linker == DEFAULT_LINKER else CONFIDENCE
    link(document, linker, threshold=confidence)  # first, as the ranking can reuse a lower cut
    if not runs_pipeline(document.index, settings, model):
        return _by_small_tagger(document, density, MentionedEntities(document, linker, confidence))
    size = graph_size(word_count(document.words), density)
    candidates, ranking = rank(document, settings.keyphrases or model.keyphrases, size, linker, confidence)
    rows = [row for row, _ in ranking]
    phrases, entities = [candidates.phrases[row] for row in rows], list(map(candidates.entities, rows))
    return NodePhrases(phrases, entities, candidates.idf[rows], document.words.sentences)


def _by_small_tagger(document: Document, density: float, mentioned: MentionedEntities) -> NodePhrases:
    if (scored := document.batch.once(scored_batch)) is None:
        return NodePhrases([], [], np.zeros(0), np.zeros(0, np.int64))
    words, found, scores = scored
    origin, end = document.batch.origins[document.number : document.number + 2]
    tags = words.tags[slice(*words.starts.searchsorted((origin, end)))]
    size = graph_size(int(np.count_nonzero(tags != Tag.PUNCTUATION.value)), density)
    joined = found.spans.phrases([row for row, _ in found.best(scores, size, document.number)], words)
    phrases = [
        replace(each, offsets=tuple((a - origin, b - origin) for a, b in each.offsets)) for each in joined
    ]
    entities = [mentioned.within(phrase, words) for phrase in joined]
    return NodePhrases(phrases, entities, phrase_idf(document, phrases), words.sentences)
