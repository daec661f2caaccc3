"""The default extractor: a linear model over the text's own signals and those of the knowledge base.

One part of the model says how much a phrase looks like a keyphrase. An abstract's indexer takes nearly all
such phrases, but a longer text has too many, so a second part, which says what a text is about, fades in.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from kbindex.util.arrays import Array, Ragged, offsets_of

from ...linking import NO_ENTITY
from ...results.keyphrases import Keyphrase
from ...text.document import Document
from ...text.joined import JoinedTexts
from ...text.words import Words, within
from ..candidates import PhraseCandidates, Ranking
from ..cooccurrence import word_ranks
from ..entities import MentionedEntities
from ..singlerank import WINDOW
from ..units import Units
from .features import Features, describe, linked_entities
from .spans import Spans, find_spans
from .tagger import tag_texts
from .texts import LinkedTexts
from .variants import distinct, full_names

WEIGHTS = Path(__file__).with_name("weights.json")  # made by tools/fit/keyphrases.py
SHORT, LONG = 150, 500  # words and punctuation marks, between which the second part fades in

Model = Mapping[str, Mapping[str, float]]  # the weights for "any text", and those added for "long texts"


def salience(candidates: PhraseCandidates, top: int) -> Ranking:
    """This method sets the bounds of its own phrases, and leaves those it chose in `candidates.phrases`."""
    texts = LinkedTexts.of_document(candidates.document)
    if (found := gather(texts, candidates.units)) is None:
        return []
    ranking = found.best(found.scores(_models()[model_name(texts)]), top)
    candidates.phrases = found.spans.phrases([row for row, _ in ranking], texts.words)
    return [(row, score) for row, (_, score) in enumerate(ranking)]


def salient_keyphrases(document: Document, top: int, mentioned: MentionedEntities) -> tuple[Keyphrase, ...]:
    """The same by the small tagger. The phrases of the document's whole batch are scored at once."""
    if (scored := document.batch.once(scored_batch)) is None:
        return ()
    (words, found, scores), origin = scored, document.batch.origins[document.number]
    ranking = found.best(scores, top, document.number)
    return tuple(
        Keyphrase(
            phrase.text,
            score,
            tuple([(start - origin, end - origin) for start, end in phrase.offsets]),
            mentioned.described(phrase, words),
        )
        for phrase, (_, score) in zip(
            found.spans.phrases([row for row, _ in ranking], words), ranking, strict=True
        )
    )


@dataclass(frozen=True, slots=True)
class PhraseFeatures:
    """All that the model weighs of some texts."""

    spans: Spans
    features: Features
    entities: Array  # of each phrase as a whole
    eligible: Ragged  # each text's rows but those of short forms of names and of a headline's own wordings

    def scores(self, model: Model) -> Array:
        """Each phrase's log odds."""
        sizes = np.diff(self.spans.units.bounds)[self.spans.owners]
        length = np.interp(np.log(sizes), np.log([SHORT, LONG]), [0, 1])
        weights = [
            [model[part].get(name, 0) for name in self.features] for part in ("any text", "long texts")
        ]
        always, added = np.einsum("wf,fp->wp", weights, np.array(list(self.features.values()), np.float64))
        return np.asarray((always + length * added).round(6))

    def best(self, scores: Array, top: int, text: int = 0) -> Ranking:
        """A text's best rows of `spans`, each with its odds relative to those of the first."""
        eligible = self.eligible[text]
        ranking = eligible[(-scores[eligible]).argsort(kind="stable")].tolist()
        rows = list(islice(distinct(self.spans, self.entities, ranking), min(top, len(ranking))))
        odds = scores[rows].tolist()
        return [(row, math.exp(own - odds[0])) for row, own in zip(rows, odds, strict=True)]


def gather(texts: LinkedTexts, units: Units) -> PhraseFeatures | None:
    """None if no text has a phrase."""
    if not len(units) or not len(spans := find_spans(texts, units)):
        return None
    entities = linked_entities(spans, texts.links)
    full = full_names(spans, entities)
    features = describe(texts, spans, word_ranks(units, WINDOW, True, spans.units.owners), full)
    is_eligible = (full == np.arange(len(spans))) & ~(_only_shouted(texts, spans) & (entities == NO_ENTITY))
    bounds = offsets_of(np.bincount(spans.owners[is_eligible], minlength=len(texts)))
    return PhraseFeatures(spans, features, entities, Ragged(bounds, is_eligible.nonzero()[0]))


def scored_batch(batch: JoinedTexts) -> tuple[Words, PhraseFeatures, Array] | None:
    """The words of a batch by the small tagger, its phrases and their log odds; None without a phrase."""
    texts = LinkedTexts.of_batch(batch, tag_texts(batch))
    if (found := gather(texts, Units.of(texts.words))) is None:
        return None
    return texts.words, found, found.scores(_models()[model_name(texts)])


def _only_shouted(texts: LinkedTexts, spans: Spans) -> Array:
    """The phrases found only in headlines in capitals, where nothing tells a verb from a noun."""
    lines, is_mostly = [], []
    for origin, each in zip(texts.origins, texts.segmentations, strict=False):
        own = [(origin + a, origin + b) for a, b in each.headlines if each.text[a:b].isupper()]
        lines += own
        is_mostly.append(2 * sum(b - a for a, b in own) > len(each.text))
    if not lines:
        return np.zeros(len(spans), np.bool_)
    shouted = within(spans.units.starts, lines)[spans.firsts]
    is_body = (np.bincount(spans.units.owners[spans.firsts], shouted - 0.5, len(texts)) > 0) & is_mostly
    only: Array = np.logical_and.reduceat(shouted, spans.offsets[:-1]) & ~is_body[spans.owners]
    return only


def model_name(texts: LinkedTexts) -> str:
    """Which weights suit the pipeline and the index."""
    tags = "tagged" if texts.words.tagged else "untagged"
    return f"{tags}, index {'with' if texts.index.terms.texts else 'without'} texts"


@cache
def _models() -> dict[str, Model]:
    return dict(json.loads(WEIGHTS.read_bytes()))
