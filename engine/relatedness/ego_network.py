"""An entity's neighbours in the link graph, as unit vectors. The cost is bounded, however many it has."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, positions
from kbindex.util.locks import cached_property

from .top_k import top_k

_NEIGHBOURS = 100  # of its inlinks, and of its outlinks, the ones whose own pages are read
_LANDMARKS = 50  # the best known entities of the neighbourhood, whose inlinks are read
_LANDMARK_INLINKS = 200
_ENTRIES = 1000  # the heaviest that a vector keeps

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
        kept = _top_positive(weights, top)
        return cls(ids[kept], _unit(weights[kept]))

    def cosine(self, other: Self) -> float:
        if not len(other.ids):
            return 0.0
        places = other.ids.searchsorted(self.ids)
        shared = (other.ids.take(places, mode="clip") == self.ids).nonzero()[0]
        return float((self.weights[shared] * other.weights[places[shared]]).sum())


@dataclass(frozen=True)
class _Links:
    """The pages that link to an entity, or those that it links to."""

    links: Array  # sorted
    weigh: Callable[[Array], Array]

    @cached_property
    def sample(self) -> tuple[Array, Array]:
        """Some of them, and their weights."""
        some = _sample(self.links, _NEIGHBOURS)
        return some, self.weigh(some)

    def without(self, other: int) -> Self:
        at = self.links.searchsorted(np.uint32(other))
        if at == len(self.links) or self.links[at] != other:
            return self
        return replace(self, links=np.concatenate((self.links[:at], self.links[at + 1 :])))


@dataclass(frozen=True)
class EgoNetwork:
    """An entity's links, and what follows from them, each worked out when first asked for."""

    index: Index
    entity: int
    own_text: Array
    sources: _Links
    targets: _Links

    @classmethod
    def of(cls, index: Index, entity: int) -> Self:
        sources = _Links(index.inlinks(entity), partial(_source_weights, index))
        targets = _Links(index.outlinks[entity], partial(_target_weights, index))
        return cls(index, entity, index.terms.of_entity(np.array([entity]))[0], sources, targets)

    @property
    def inlinks(self) -> Array:
        return self.sources.links

    @property
    def outlinks(self) -> Array:
        return self.targets.links

    def without(self, other: int) -> Self:
        """As if no link joined the entity and another."""
        return replace(self, sources=self.sources.without(other), targets=self.targets.without(other))

    @cached_property
    def specificity(self) -> float:
        """1 with no inlinks, and near 0 for what every page links to."""
        return float(_rarity(self.index, np.array(len(self.inlinks))) / _rarity(self.index, np.array(0)))

    @cached_property
    def _neighbours(self) -> tuple[Array, Array]:
        """Some of the pages that link to it and that it links to, and their weights."""
        (sources, source_weights), (targets, target_weights) = self.sources.sample, self.targets.sample
        return np.concatenate((sources, targets)), np.concatenate((source_weights, target_weights))

    @cached_property
    def text(self) -> Array:
        """The latent vector of its own text and its neighbours' texts; zeros if none has a text."""
        neighbours, weights = self._neighbours
        return _unit(self.own_text + _unit(weights @ self.index.terms.of_entity(neighbours)))

    @cached_property
    def neighbourhood(self) -> Vector:
        """What it and its neighbours link to."""
        neighbours, weights = self._neighbours
        onward = self.index.outlinks.take(neighbours)
        ids, sums = _summed(
            (onward.values, (weights * _link_weight(onward.lengths())).repeat(onward.lengths())),
            (neighbours, _NEIGHBOUR_WEIGHT * weights),
            (self.outlinks, np.full(len(self.outlinks), _link_weight(len(self.outlinks)))),
            (np.array([self.entity], np.uint32), np.array([_NEIGHBOUR_WEIGHT])),
        )
        return Vector.of(ids, sums * _rarity(self.index, self.index.indegree[ids]))

    def prominent(self, count: int) -> Array:
        """The `count` heaviest each of its neighbours, landmarks and similar pages, sorted."""
        around, pages = self.neighbourhood, _similar_pages(self.index, self.neighbourhood)
        targets, sources = (
            positions(links, around.ids) < len(links) for links in (self.outlinks, self.inlinks)
        )
        # Those linked both ways come before all others, since no weight is above 1.
        linked = around.weights * (targets | sources) + (targets & sources)
        found = (
            around.ids[_top_positive(linked, count)],
            _landmarks(self.index, around, count).ids,
            pages.ids[_top_positive(pages.weights, count)],
        )
        return np.unique(np.concatenate(found))


def _source_weights(index: Index, sources: Array) -> Array:
    return _unit(_link_weight(_outdegree(index, sources)))


def _target_weights(index: Index, targets: Array) -> Array:
    return _OUTLINK_WEIGHT * _unit(_rarity(index, index.indegree[targets]))


def _landmarks(index: Index, neighbourhood: Vector, count: int) -> Vector:
    """An entity that hardly a page links to leads nowhere, so the better known count for more."""
    fame = np.log(index.indegree[neighbourhood.ids] + 1.0)
    return Vector.of(neighbourhood.ids, neighbourhood.weights * fame, count)


def _similar_pages(index: Index, neighbourhood: Vector) -> Vector:
    """The pages that link into a neighbourhood."""
    landmarks = _landmarks(index, neighbourhood, _LANDMARKS)
    # Even steps through a hub's inlinks, where `_sample` would have to read them all.
    rows = [row[:: len(row) // _LANDMARK_INLINKS + 1] for row in map(index.inlinks, landmarks.ids.tolist())]
    weights = landmarks.weights * _link_weight(index.indegree[landmarks.ids])
    pages = np.concatenate([landmarks.ids[:0], *rows])
    ids, sums = _summed((pages, weights.repeat([len(row) for row in rows])))
    return Vector.of(ids, sums * _link_weight(_outdegree(index, ids)))


def _sample(entities: Array, count: int) -> Array:
    """Those that hash lowest, so that the samples of two hubs overlap as the hubs do."""
    if len(entities) <= count:
        return entities
    return entities[np.argpartition(entities * np.uint32(2654435761), count)[:count]]


def _top_positive(weights: Array, count: int) -> Array:
    kept = top_k(weights, count)
    return np.asarray(kept[weights[kept] > 0])


def _summed(*terms: tuple[Array, Array]) -> tuple[Array, Array]:
    """The distinct ids of some pairs of ids and weights, and the total weight of each."""
    ids, weights = map(np.concatenate, zip(*terms, strict=True))
    distinct, places = np.unique(ids, return_inverse=True)
    return distinct, np.bincount(places, weights)


def _unit(weights: Array) -> Array:
    return np.asarray(weights / (np.sqrt(weights.dot(weights)) or 1), np.float32)


def _outdegree(index: Index, entities: Array) -> Array:
    offsets = index.outlinks.offsets
    return np.asarray(offsets[entities + 1] - offsets[entities])


def _link_weight(links: Array | int) -> Array:
    """What one link is worth among so many."""
    return np.asarray((links + float(_SHORT_PAGE)) ** -0.5)


def _rarity(index: Index, links: Array) -> Array:
    return np.asarray(np.log1p((index.linking_pages + 1) / (links + 1.0)))
