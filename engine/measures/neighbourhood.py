"""The default relatedness: a weighted sum of the ways in which two entities' surroundings agree."""

import json
from functools import lru_cache
from math import sqrt
from pathlib import Path

import numpy as np

from kbindex import Index
from kbindex.arrays import Array

from ..results import Part
from .profiles import Facts, Profile

PARTS = ("direct links", "shared links", "neighbourhood", "categories", "text")
WEIGHTS = Path(__file__).with_name("neighbourhood.json")

_SOURCES = {"categories": "categories", "text": "texts"}  # the manifest's count that a part needs
_DOUBT = 4  # two entities with this many facts each have their agreement halved
_CACHED_PROFILES = 2048
_CANDIDATES = 40  # from each of three sources, beyond the number asked for


def parts_of(index: Index) -> list[str]:
    """The parts for which an index has the data."""
    return [part for part in PARTS if part not in _SOURCES or index.manifest.counts.get(_SOURCES[part])]


def weights_name(index: Index) -> str:
    return "full" if _SOURCES.keys() & parts_of(index) else "basic"


def evidence(index: Index, a: Profile, b: Profile) -> dict[str, float]:
    """Each part's value, from 0 to 1, for two different entities."""
    direct = _has(a.facts.inlinks, b.facts.entity) + _has(b.facts.inlinks, a.facts.entity)
    trust = _trust(a.facts) * _trust(b.facts)
    if direct:
        # A link is counted once. Left in, it makes whatever only one page mentions look just like that page.
        a, b = (Profile.of(index, one.facts.without(other.facts.entity)) for one, other in ((a, b), (b, a)))
    # Cosines of sparse vectors crowd near 0, and the root spreads them.
    agreement = (
        sqrt(a.links.cosine(b.links)),
        sqrt(a.neighbourhood.cosine(b.neighbourhood)),
        sqrt(a.categories.cosine(b.categories)),
        max(float((a.text * b.text).sum()), 0.0),
    )
    return dict(zip(PARTS, (direct / 2, *(trust * min(value, 1.0) for value in agreement)), strict=True))


def _trust(facts: Facts) -> float:
    """Two entities known from one and the same page look identical, but need not be close."""
    known = len(facts.inlinks) + len(facts.outlinks) + len(facts.categories) + bool(facts.text.any())
    return sqrt(known / (known + _DOUBT))


def _has(ordered: Array, entity: int) -> int:
    place = ordered.searchsorted(np.uint32(entity))
    return int(place < len(ordered) and ordered[place] == entity)


class Neighbourhood:
    """Symmetric and in [0, 1]. It keeps the latest entities' profiles, so use one for many pairs."""

    def __init__(self, index: Index) -> None:
        self._index = index
        fitted = json.loads(WEIGHTS.read_bytes())[weights_name(index)]
        parts = parts_of(index)
        total = sum(fitted[part] for part in parts)
        self._weights = {part: fitted[part] / total for part in parts}
        self._profile = lru_cache(_CACHED_PROFILES)(lambda entity: Profile.of(index, Facts.of(index, entity)))

    def parts(self, a: int, b: int) -> tuple[Part, ...]:
        """They add up to the score."""
        if a == b:
            return (Part("same entity", 1.0),)
        values = evidence(self._index, self._profile(a), self._profile(b))
        return tuple(Part(part, weight * values[part]) for part, weight in self._weights.items())

    def score(self, a: int, b: int) -> float:
        return sum(part.contribution for part in self.parts(a, b))

    def nearest(self, entity: int, top: int) -> list[tuple[int, float]]:
        """The best of the entities that stand out around one, best first; ties go by title."""
        candidates = self._profile(entity).prominent(self._index, top + _CANDIDATES)
        scored = [(other, self.score(entity, other)) for other in candidates.tolist() if other != entity]
        return sorted((pair for pair in scored if pair[1] > 0), key=lambda pair: -pair[1])[:top]
