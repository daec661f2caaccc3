"""The default relatedness: a weighted sum of what two entities share, scaled by how specific they are."""

import json
from functools import lru_cache, partial
from math import sqrt
from pathlib import Path

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ..results import Part
from .ego_network import EgoNetwork
from .title_words import TitleWords

PARTS = ("shared inlinks", "topic", "title words", "direct links")
WEIGHTS = Path(__file__).with_name("neighbourhood.json")

_INLINKS = 2000  # that stand for all of the rarer entity's
_SMOOTHING = 2  # added to its count of inlinks, so that one out of one is not certainty
_CACHED_ENTITIES = 2048
_CANDIDATES = 40  # from each of three sources, beyond the number asked for


def weights_name(index: Index) -> str:
    """Which weights suit what the index holds."""
    return "full" if index.manifest.counts.get("texts") else "basic"


def _shared_inlinks(a: EgoNetwork, b: EgoNetwork) -> float:
    """From the share of the rarer entity's inlinks that the other has too, beyond chance."""
    few, many = (one.inlinks for one in sorted((a, b), key=lambda one: (len(one.inlinks), one.entity)))
    if not len(few):
        return 0.0
    sample = few[:: len(few) // _INLINKS + 1]
    share = (many.take(many.searchsorted(sample), mode="clip") == sample).mean()
    beyond_chance = max(share - len(many) / a.index.linking_pages, 0)
    return sqrt(beyond_chance * len(few) / (len(few) + _SMOOTHING))


def _topic(a: EgoNetwork, b: EgoNetwork) -> float:
    """By texts, or by links if either entity has no text around it."""
    if a.text.any() and b.text.any():
        return min(max(float((a.text * b.text).sum()), 0.0), 1.0)
    # Cosines of sparse vectors crowd near 0, and the root spreads them.
    return min(sqrt(a.neighbourhood.cosine(b.neighbourhood)), 1.0)


def _has(ordered: Array, entity: int) -> int:
    place = ordered.searchsorted(np.uint32(entity))
    return int(place < len(ordered) and ordered[place] == entity)


class Neighbourhood:
    """Symmetric and in [0, 1]. It keeps the latest entities' ego networks, so use one for many pairs."""

    def __init__(self, index: Index) -> None:
        fitted = json.loads(WEIGHTS.read_bytes())[weights_name(index)]
        self._weights = [fitted[part] / sum(fitted.values()) for part in PARTS]
        self._network = lru_cache(_CACHED_ENTITIES)(partial(EgoNetwork.of, index))
        self._titles = TitleWords(index)

    def evidence(self, a: int, b: int) -> list[float]:
        """The value of each of `PARTS`, from 0 to 1, for two different entities."""
        first, second = self._network(a), self._network(b)
        links = _has(first.inlinks, b) + _has(second.inlinks, a)
        topic = _topic(first, second)
        if links:
            # The link itself makes whatever only one page mentions look just like that page.
            topic = (topic + _topic(first.without(b), second.without(a))) / 2
        values = (_shared_inlinks(first, second), topic, self._titles.overlap(a, b), (links / 2) ** 2)
        specificity = sqrt(first.specificity * second.specificity)
        return [specificity * value for value in values]

    def parts(self, a: int, b: int) -> tuple[Part, ...]:
        """They add up to the score."""
        if a == b:
            return (Part("same entity", 1.0),)
        weighted = zip(PARTS, self._weights, self.evidence(a, b), strict=True)
        return tuple(Part(part, weight * value) for part, weight, value in weighted)

    def score(self, a: int, b: int) -> float:
        return sum(part.contribution for part in self.parts(a, b))

    def nearest(self, entity: int, top: int) -> list[tuple[int, float]]:
        """The best of the entities that stand out around one, best first; ties go by title."""
        candidates = self._network(entity).prominent(top + _CANDIDATES)
        scored = [(other, self.score(entity, other)) for other in candidates.tolist() if other != entity]
        return sorted((pair for pair in scored if pair[1] > 0), key=lambda pair: -pair[1])[:top]
