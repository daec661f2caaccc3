"""What surrounds an entity in the index, as unit vectors. The cost is bounded, however many links it has."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.arrays import Array, Padded, Ragged

_LINKS = 2000  # inlinks, and outlinks, that stand for all of an entity's
_NEIGHBOURS = 100  # of each of those, the ones whose own pages are read
_LANDMARKS = 50  # entities of the neighbourhood whose inlinks are read
_LANDMARK_INLINKS = 200
_ENTRIES = 1000  # the heaviest that a vector keeps
_DIMENSIONS = 128  # of the index's text vectors

_OUTLINK_WEIGHT = 0.5  # a page that an entity links to says less about it than one that links to it
_NEIGHBOUR_WEIGHT = 0.2  # a neighbour itself, beside what it links to
_SHORT_PAGE = 10  # added to a page's count of links, so that a stub's few do not outweigh all others


@dataclass(frozen=True, slots=True)
class Vector:
    """Sorted ids with weights of unit length, or nothing."""

    ids: Array
    weights: Array

    @classmethod
    def of(cls, ids: Array, weights: Array, top: int = _ENTRIES) -> Self:
        kept = _heaviest(weights, top)
        return cls(ids[kept], _unit(weights[kept]))

    def cosine(self, other: Self) -> float:
        if not len(other.ids):
            return 0.0
        places = other.ids.searchsorted(self.ids)
        shared = (other.ids.take(places, mode="clip") == self.ids).nonzero()[0]
        return float((self.weights[shared] * other.weights[places[shared]]).sum())


@dataclass(frozen=True, slots=True)
class Facts:
    """What the index says of an entity itself."""

    entity: int
    inlinks: Array
    outlinks: Array
    categories: Array
    text: Array

    @classmethod
    def of(cls, index: Index, entity: int) -> Self:
        categories, text = index.categories.of_entity[entity], _texts(index, np.array([entity]))[0]
        return cls(entity, index.inlinks(entity), index.outlinks[entity], categories, text)

    def without(self, other: int) -> Self:
        """As if no link joined the entity and another."""
        inlinks, outlinks = (links[links != other] for links in (self.inlinks, self.outlinks))
        return replace(self, inlinks=inlinks, outlinks=outlinks)


@dataclass(frozen=True, slots=True)
class Profile:
    facts: Facts
    links: Vector  # its neighbours: the pages that link to it, and those that it links to
    neighbourhood: Vector  # what it and its neighbours link to
    categories: Vector  # its own and its neighbours'
    text: Array  # its own and its neighbours'

    @classmethod
    def of(cls, index: Index, facts: Facts) -> Self:
        inlinks, outlinks = _sample(facts.inlinks, _LINKS), _sample(facts.outlinks, _LINKS)
        linked, counts = np.unique(np.concatenate((inlinks, outlinks)), return_counts=True)
        rarity = _rarity(index, index.indegree[linked] + _outdegree(index, linked))

        sources, targets = _sample(inlinks, _NEIGHBOURS), _sample(outlinks, _NEIGHBOURS)
        neighbours = np.concatenate((sources, targets))
        source_weights = _unit(_focus(_outdegree(index, sources)))
        target_weights = _unit(_rarity(index, index.indegree[targets]))
        weights = np.concatenate((source_weights, _OUTLINK_WEIGHT * target_weights))

        return cls(
            facts,
            Vector.of(linked, counts * rarity, len(linked)),
            _neighbourhood(index, facts, neighbours, weights),
            _categories(index, facts, neighbours, weights),
            _unit(facts.text + _unit(weights @ _texts(index, neighbours))),
        )

    def prominent(self, index: Index, count: int) -> Array:
        """The `count` heaviest each of its neighbours, landmarks and similar pages, sorted."""
        around, pages = self.neighbourhood, _similar_pages(index, self.neighbourhood)
        mutual = np.isin(around.ids, self.facts.outlinks) & np.isin(around.ids, self.facts.inlinks)
        # Those linked both ways come before all others, since no weight is above 1.
        linked = around.weights * np.isin(around.ids, self.links.ids) + mutual
        found = (
            around.ids[_heaviest(linked, count)],
            _landmarks(index, around, count).ids,
            pages.ids[_heaviest(pages.weights, count)],
        )
        return np.unique(np.concatenate(found))


def _neighbourhood(index: Index, facts: Facts, neighbours: Array, weights: Array) -> Vector:
    onward = index.outlinks.take(neighbours)
    ids, sums = _summed(
        (onward.values, _spread(onward, weights * _focus(onward.lengths()))),
        (neighbours, _NEIGHBOUR_WEIGHT * weights),
        (facts.outlinks, np.full(len(facts.outlinks), _focus(len(facts.outlinks)))),
        (np.array([facts.entity], np.uint32), np.array([_NEIGHBOUR_WEIGHT])),
    )
    return Vector.of(ids, sums * _rarity(index, index.indegree[ids]))


def _landmarks(index: Index, neighbourhood: Vector, count: int) -> Vector:
    """An entity that hardly a page links to leads nowhere, so the better known count for more."""
    fame = np.log(index.indegree[neighbourhood.ids] + 1.0)
    return Vector.of(neighbourhood.ids, neighbourhood.weights * fame, count)


def _similar_pages(index: Index, neighbourhood: Vector) -> Vector:
    """The pages that link into a neighbourhood."""
    landmarks = _landmarks(index, neighbourhood, _LANDMARKS)
    # Even steps through a hub's inlinks, where `_sample` would have to read them all.
    rows = [row[:: len(row) // _LANDMARK_INLINKS + 1] for row in map(index.inlinks, landmarks.ids.tolist())]
    weights = landmarks.weights * _focus(index.indegree[landmarks.ids])
    pages = np.concatenate([landmarks.ids[:0], *rows])
    ids, sums = _summed((pages, weights.repeat([len(row) for row in rows])))
    return Vector.of(ids, sums * _focus(_outdegree(index, ids)))


def _categories(index: Index, facts: Facts, neighbours: Array, weights: Array) -> Vector:
    around, own = index.categories.of_entity.take(neighbours), facts.categories
    ids, sums = _summed(
        (around.values, _spread(around, weights / np.sqrt(around.lengths() + 1))),
        (own, np.full(len(own), (len(own) + 1) ** -0.5)),
    )
    return Vector.of(ids, np.sqrt(sums))


def _texts(index: Index, entities: Array) -> Array:
    """As `index.terms.of_entity`, which would load Numba."""
    rows = Padded(index.columns["vectors-by-entity"])[entities]
    vectors = index.columns["vectors-of-texts"].reshape(-1, _DIMENSIONS)[rows].astype(np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def _sample(entities: Array, count: int) -> Array:
    """Those that hash lowest, so that the samples of two hubs overlap as the hubs do."""
    if len(entities) <= count:
        return entities
    return entities[np.argpartition(entities * np.uint32(2654435761), count)[:count]]


def _heaviest(weights: Array, count: int) -> Array:
    """The places, in order, of the `count` heaviest weights above 0; ties go to the first."""
    least = np.partition(weights, -count)[-count] if len(weights) > count else 0
    kept = weights > least
    if least:
        kept[(weights == least).nonzero()[0][: count - kept.sum()]] = True
    return kept.nonzero()[0]


def _summed(*terms: tuple[Array, Array]) -> tuple[Array, Array]:
    """The distinct ids of some pairs of ids and weights, and the total weight of each."""
    ids, weights = map(np.concatenate, zip(*terms, strict=True))
    distinct, places = np.unique(ids, return_inverse=True)
    return distinct, np.bincount(places, weights)


def _spread(rows: Ragged, weights: Array) -> Array:
    return weights.repeat(rows.lengths())


def _unit(weights: Array) -> Array:
    return np.asarray(weights / (np.linalg.norm(weights) or 1), np.float32)


def _outdegree(index: Index, entities: Array) -> Array:
    offsets = index.outlinks.offsets
    return np.asarray(offsets[entities + 1] - offsets[entities])


def _focus(links: Array | int) -> Array:
    """What one link is worth among so many."""
    return np.asarray((links + float(_SHORT_PAGE)) ** -0.5)


def _rarity(index: Index, links: Array) -> Array:
    return np.asarray(np.log1p((index.linking_pages + 1) / (links + 1.0)))
