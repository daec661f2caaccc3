"""From the analyses of some texts to their candidates, each with every feature."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kbindex.util.arrays import Array

from . import untrained
from .analysis import TextAnalysis
from .candidates import Candidates, Features
from .catalogue import Bag, Catalogue, Likeness
from .fitting import UNTRAINED

WORDS, MEANING, BOTH = "words", "meaning", "both"
_POWERS = {WORDS: 2, MEANING: 6, BOTH: 4}  # of a neighbour's cosine, in its vote
_AT_ONCE = 64  # texts, whose cosines with all labels and records are held together


@dataclass(frozen=True, slots=True)
class SubjectText:
    analysis: TextAnalysis
    bag: Bag | None = None  # with a catalogue
    record: int | None = None  # its place in the catalogue, in training

    def without_vectors(self) -> "SubjectText":
        return replace(self, analysis=replace(self.analysis, vectors=self.analysis.vectors[:0]))


@dataclass(frozen=True, slots=True)
class Described:
    entities: Array
    features: Features
    measures: dict[str, Likeness]

    def rows(self, names: Sequence[str]) -> Array:
        return np.array([self.features[name] for name in names], np.float32).T.copy()


def describe(
    candidates: Candidates, catalogue: Catalogue | None, texts: Sequence[SubjectText]
) -> Iterator[Described]:
    for first in range(0, len(texts), _AT_ONCE):
        some = texts[first : first + _AT_ONCE]
        vectors = np.array([text.analysis.vectors[0] for text in some if len(text.analysis.vectors)])
        nearest = iter(candidates.nearest(vectors) if len(vectors) else ())
        cosines = iter(catalogue.vectors.cosines(vectors) if catalogue and len(vectors) else ())
        for text in some:
            if len(text.analysis.vectors):
                yield _describe(candidates, catalogue, text, [next(nearest)], next(cosines, None))
            else:
                yield _describe(candidates, catalogue, text, [], None)


def _describe(
    candidates: Candidates,
    catalogue: Catalogue | None,
    text: SubjectText,
    proposed: list[Array],
    cosines: Array | None,
) -> Described:
    measures = {}
    if catalogue and text.bag:
        by_words = catalogue.postings.cosines(text.bag, catalogue.size, text.record is not None)
        for name, found in ((WORDS, by_words), (MEANING, cosines)):
            if found is not None:
                measures[name] = catalogue.likeness(found, _POWERS[name], text.record)
        if cosines is not None:
            measures[BOTH] = catalogue.likeness(
                0.7 * cosines + 0.3 * by_words.astype(np.float32), _POWERS[BOTH], text.record
            )
        proposed = [*proposed, catalogue.proposed(measures, text.record)]
    entities, features = candidates.describe(text.analysis, proposed)
    features[UNTRAINED] = untrained.log_odds(features, candidates.is_concept(entities))
    if catalogue and text.bag:
        features |= catalogue.associations(entities, text.bag, text.record)
        features |= catalogue.describe(entities, features["named"], measures, text.record)
    return Described(entities, features, measures)
