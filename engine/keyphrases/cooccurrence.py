"""Graphs that join the words, or the phrases, that occur near each other."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kbindex.util.arrays import Array, Ragged, offsets_of, spans

from .candidates import PhraseCandidates
from .units import ADJECTIVE, NOUN, Units


@dataclass(frozen=True, slots=True)
class Graph:
    """Undirected and without loops. Each edge is listed both ways, in order of source."""

    size: int
    sources: Array
    targets: Array
    weights: Array

    @classmethod
    def of_occurrences(cls, size: int, nodes: Array, places: Array, window: int) -> Self:
        """An edge weighs the number of times that its nodes occur within `window` consecutive places."""
        following = np.arange(1, len(places) + 1)
        counts = places.searchsorted(places + window) - following
        a, b = nodes.repeat(counts), nodes[spans(following, counts)[1]]
        pairs = np.concatenate([a * size + b, b * size + a])[np.tile(a != b, 2)]
        edges, weights = np.unique(pairs, return_counts=True)
        return cls(size, edges // size, edges % size, weights.astype(np.float64))

    def unweighted(self) -> Self:
        return replace(self, weights=np.ones(len(self.weights)))

    def neighbours(self) -> Ragged:
        return Ragged(offsets_of(np.bincount(self.sources, minlength=self.size)), self.targets)

    def pagerank(self) -> Array:
        from kbindex.util.pagerank import EXACT, pagerank  # loads Numba

        return pagerank(self.neighbours().offsets, self.targets, self.weights, EXACT)


def phrase_graph(candidates: PhraseCandidates, rows: Array, window: int) -> Graph:
    """Node `i` is the phrase `rows[i]`, and a phrase stands where its first word does."""
    nodes, places = candidates.occurrences_of(rows)
    return Graph.of_occurrences(len(rows), nodes, places, window)


def summed_word_ranks(candidates: PhraseCandidates, window: int, weighted: bool) -> Array:
    """For each phrase, the sum of its words' ranks."""
    ranks, members = word_ranks(candidates.units, window, weighted), candidates.members
    return np.bincount(members.rows(), ranks[members.values], len(candidates))


def word_ranks(units: Units, window: int, weighted: bool) -> Array:
    """Each unit's PageRank in the graph of all nouns and adjectives."""
    places = ((units.roles == NOUN) | (units.roles == ADJECTIVE)).nonzero()[0]
    stems = units.stems
    numbers: dict[str, int] = {}
    nodes = np.array([numbers.setdefault(stems[place], len(numbers)) for place in places.tolist()], np.int64)
    graph = Graph.of_occurrences(len(numbers), nodes, places, window)
    ranks = np.zeros(len(units))
    ranks[places] = (graph if weighted else graph.unweighted()).pagerank()[nodes]
    return ranks
