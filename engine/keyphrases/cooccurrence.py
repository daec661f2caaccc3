"""Graphs that join the words, or the phrases, that occur near each other."""

from dataclasses import dataclass, replace
from itertools import pairwise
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

    def pagerank(self, parts: list[int] | None = None) -> Array:
        """`parts` are the bounds of runs of nodes that no edge leaves, each of which is ranked by itself."""
        from kbindex.util.pagerank import EXACT, pagerank  # loads Numba

        offsets, ranks = self.neighbours().offsets, np.zeros(self.size)
        for first, end in pairwise(parts or (0, self.size)):
            edges = slice(offsets[first], offsets[end])
            own = offsets[first : end + 1] - edges.start, self.targets[edges] - first, self.weights[edges]
            ranks[first:end] = pagerank(*own, EXACT)
        return ranks


def phrase_graph(candidates: PhraseCandidates, rows: Array, window: int) -> Graph:
    """Node `i` is the phrase `rows[i]`, and a phrase stands where its first word does."""
    nodes, places = candidates.occurrences_of(rows)
    return Graph.of_occurrences(len(rows), nodes, places, window)


def summed_word_ranks(candidates: PhraseCandidates, window: int, weighted: bool) -> Array:
    """For each phrase, the sum of its words' ranks."""
    ranks, members = word_ranks(candidates.units, window, weighted), candidates.members
    return np.bincount(members.rows(), ranks[members.values], len(candidates))


def word_ranks(units: Units, window: int, weighted: bool, texts: Array | None = None) -> Array:
    """Each unit's PageRank in the graph of all nouns and adjectives.

    `texts` numbers the text of each unit, if there are several. Each has a graph of its own.
    """
    places = ((units.roles == NOUN) | (units.roles == ADJECTIVE)).nonzero()[0]
    texts = np.zeros(len(places), np.int64) if texts is None else texts[places]
    nodes, firsts = units.numbered(places, places, texts)
    graph = Graph.of_occurrences(len(firsts), nodes, places + window * texts, window)
    ranks = np.zeros(len(units))
    parts = offsets_of(np.bincount(texts[firsts])).tolist()
    ranks[places] = (graph if weighted else graph.unweighted()).pagerank(parts)[nodes]
    return ranks
