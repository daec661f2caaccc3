"""Pretopological keyphrases (Ghanimi, Namir and Ghanimi): a term that reaches many others is too general.

V(x) holds the other terms at most K edges from x. The adherence of x is x and, if |V(x)| > K, V(x) too: then
x "spreads". No adherence needs to be built, for only two kinds of term fail to spread: those in a component
of at most K + 1 terms, and those that end an unbranched tail of K edges or more. Each is its own closure.
The latter are leaves, so the rest of their component stays connected, and has all of it as its closure.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from kbindex.util.arrays import Array

from .candidates import PhraseCandidates, Ranking
from .cooccurrence import Graph, phrase_graph
from .phrases import Grammar

TERMS = Grammar(adjective_first=rb"[Aa]n|[Nn]n?", noun_first=rb"[Aa]n|[Nn](?:j?n|a)?")
WINDOW = 10
TERMS_PER_KEYPHRASE = 2


def pretopology(candidates: PhraseCandidates, top: int) -> Ranking:
    """Rank the most frequent terms by their closures, at the most stable K."""
    rows = candidates.most_frequent(TERMS_PER_KEYPHRASE * top)
    space = Space.of(phrase_graph(candidates, rows, WINDOW))
    return candidates.best(space.scores(stable_k(space.closure_counts())), top, rows)


@dataclass(frozen=True, slots=True)
class Space:
    """The pretopological spaces of a graph, for every K. Each array has an item for each term."""

    components: Array  # named by their first terms
    least: Array  # the term spreads for each K from `least` up to but excluding `limit`
    limit: Array

    @classmethod
    def of(cls, graph: Graph) -> Self:
        edges = graph.neighbours()
        bounds, targets = edges.offsets.tolist(), edges.values.tolist()
        neighbours = [targets[bounds[term] : bounds[term + 1]] for term in range(graph.size)]
        components = np.array(_components(neighbours), np.int64)
        tails = np.array([_tail(neighbours, term) for term in range(graph.size)], np.int64)
        return cls(components, tails + 1, np.bincount(components)[components] - 1)

    def closure_counts(self) -> list[int]:
        """The number of distinct closures for each K from 0 to the number of terms."""
        size, ever = len(self.components), self.least < self.limit

        def within(least: Array, limit: Array) -> Array:
            return (np.bincount(least, minlength=size + 1) - np.bincount(limit, minlength=size + 1)).cumsum()

        # A component of three terms or more has one that is no leaf, and so spreads from K = 1.
        limits = self.limit[(self.components == np.arange(size)) & (self.limit > 1)]
        shared, spreading = within(np.ones_like(limits), limits), within(self.least[ever], self.limit[ever])
        counts: list[int] = (size - spreading + shared).tolist()
        return counts

    def scores(self, k: int) -> Array:
        """Eq. 18: the size of a term's closure counts against it, as does that of each closure it is in."""
        spreads, whole = (self.least <= k) & (k < self.limit), self.limit + 1
        spreading = np.bincount(self.components, spreads)[self.components]
        own = np.where(spreads, whole, 1)
        scores: Array = np.log2(1.5 + 1 / (own + spreading * whole + ~spreads))
        return scores


def stable_k(counts: Sequence[int]) -> int:
    """The middle of the longest range of K with one number of closures, the first if several are as long.

    The ranges at either end are trivial, and count only where there is no other.
    """
    ranges = [list(ks) for _, ks in groupby(range(len(counts)), counts.__getitem__)]
    longest = max(ranges[1:-1] or ranges, key=len)
    return longest[(len(longest) - 1) // 2]


def _components(neighbours: list[list[int]]) -> list[int]:
    components = [-1] * len(neighbours)
    for seed in range(len(neighbours)):
        reached = [seed]
        for term in reached:
            if components[term] < 0:
                components[term] = seed
                reached += neighbours[term]
    return components


def _tail(neighbours: list[list[int]], term: int) -> int:
    """The number of edges that can be followed from a term before there is a choice."""
    length, previous = 0, -1
    while len(neighbours[term]) == (2 if length else 1):
        previous, term = term, next(other for other in neighbours[term] if other != previous)
        length += 1
    return length
