"""The default extractor: a linear model over the text's own signals and those of the knowledge base.

One part of the model says how much a phrase looks like a keyphrase. An abstract's indexer takes nearly all
such phrases, but a longer text has too many, so a second part, which says what a text is about, fades in.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from kbindex.util.arrays import Array

from ...linking import NO_ENTITY, link
from ...options.text import DEFAULT_LINKER
from ...text.document import Document
from ...text.words import within
from ..candidates import PhraseCandidates, Ranking
from ..cooccurrence import word_ranks
from ..singlerank import WINDOW
from .features import Features, describe, linked_entities
from .spans import Spans, find_spans
from .variants import distinct, full_names

WEIGHTS = Path(__file__).with_name("weights.json")  # made by tools/fit/keyphrases.py
SHORT, LONG = 150, 500  # words and punctuation marks, between which the second part fades in

Model = Mapping[str, Mapping[str, float]]  # the weights for "any text", and those added for "long texts"


def salience(candidates: PhraseCandidates, top: int) -> Ranking:
    """This method sets the bounds of its own phrases, and leaves those it chose in `candidates.phrases`."""
    document, found = candidates.document, gather(candidates)
    if found is None:
        return []
    ranking = found.best(_models()[model_name(document)], top)
    candidates.phrases = found.spans.phrases([row for row, _ in ranking], document.words)
    return [(row, score) for row, (_, score) in enumerate(ranking)]


@dataclass(frozen=True, slots=True)
class PhraseFeatures:
    """All that the model weighs of one text."""

    spans: Spans
    features: Features
    entities: Array  # of each phrase as a whole
    eligible: Array  # all rows but those of short forms of names and of a headline's own wordings

    def best(self, model: Model, top: int) -> Ranking:
        """Rows of `spans`, each with its odds relative to those of the first."""
        length = float(np.interp(np.log(len(self.spans.units.classes)), np.log([SHORT, LONG]), [0, 1]))
        always, added = model["any text"], model["long texts"]
        weights = np.array([always.get(name, 0) + length * added.get(name, 0) for name in self.features])
        scores = (weights @ np.array(list(self.features.values()), np.float64)).round(6)
        ranking = self.eligible[np.argsort(-scores[self.eligible], kind="stable")].tolist()
        rows = list(islice(distinct(self.spans, self.entities, ranking), min(top, len(ranking))))
        return list(zip(rows, np.exp(scores[rows] - scores[rows[0]]).tolist(), strict=True))


def gather(candidates: PhraseCandidates) -> PhraseFeatures | None:
    """None for a text without a phrase."""
    document, units = candidates.document, candidates.units
    if not len(units) or not len(spans := find_spans(document, units)):
        return None
    links = link(document, DEFAULT_LINKER)
    entities = linked_entities(spans, links)
    full = full_names(spans, entities)
    features = describe(document, spans, links, word_ranks(units, WINDOW, weighted=True), full)
    eligible = (full == np.arange(len(spans))) & ~(_only_shouted(document, spans) & (entities == NO_ENTITY))
    return PhraseFeatures(spans, features, entities, eligible.nonzero()[0])


def _only_shouted(document: Document, spans: Spans) -> Array:
    """The phrases found only in headlines in capitals, where nothing tells a verb from a noun."""
    lines = [(a, b) for a, b in document.segmentation.headlines if document.text[a:b].isupper()]
    shouted = within(spans.units.starts, lines)[spans.firsts]
    is_body = 2 * shouted.sum() > len(shouted) and 2 * sum(b - a for a, b in lines) > len(document.text)
    only: Array = np.logical_and.reduceat(shouted, spans.offsets[:-1]) & ~is_body
    return only


def model_name(document: Document) -> str:
    """Which weights suit the pipeline and the index."""
    tags = "tagged" if document.words.tagged else "untagged"
    return f"{tags}, index {'with' if document.index.terms.texts else 'without'} texts"


@cache
def _models() -> dict[str, Model]:
    return dict(json.loads(WEIGHTS.read_bytes()))
