"""Kcore and WKcore (Rousseau and Vazirgiannis, 2015), as Ghanimi, Namir and Ghanimi specify them.

The nodes are the candidate phrases, and each scores the number of the innermost core that holds it.
"""

import heapq

import numpy as np

from kbindex.util.arrays import Array

from .candidates import PhraseCandidates, Ranking
from .cooccurrence import Graph, phrase_graph

WINDOW = 10


def kcore(candidates: PhraseCandidates, top: int) -> Ranking:
    """Rank by cores in which every edge counts as 1."""
    return candidates.best(core_numbers(_graph(candidates).unweighted()), top)


def wkcore(candidates: PhraseCandidates, top: int) -> Ranking:
    """Rank by cores in which an edge counts its co-occurrences."""
    return candidates.best(core_numbers(_graph(candidates)), top)


def _graph(candidates: PhraseCandidates) -> Graph:
    return phrase_graph(candidates, np.arange(len(candidates)), WINDOW)


def core_numbers(graph: Graph) -> Array:
    """Batagelj and Zaveršnik's generalised cores: keep removing the node whose edges weigh least."""
    degrees = np.bincount(graph.sources, graph.weights, graph.size).tolist()
    bounds = graph.neighbours().offsets.tolist()
    edges = list(zip(graph.targets.tolist(), graph.weights.tolist(), strict=True))
    heap = sorted(zip(degrees, range(graph.size), strict=True))
    while heap:
        core, node = heapq.heappop(heap)
        if core == degrees[node]:  # else it has left already, at a lower degree
            for other, weight in edges[bounds[node] : bounds[node + 1]]:
                if degrees[other] > core:
                    degrees[other] = max(degrees[other] - weight, core)
                    heapq.heappush(heap, (degrees[other], other))
    return np.array(degrees, np.float64)
