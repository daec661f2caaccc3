"""Eq. 6 and Algorithm 3 of Huynh, PhamNguyen and Do (2022): project one graph onto another.

The search reads two tables. `nodes[u, x]` is what mapping node u to node x adds to the sum over
nodes, and `edges[u, v, x, y]` what mapping u to x and v to y adds to the sum over edges.
A 0 in the first forbids the mapping; a 0 in the second means that no edge carries over.
`joined[u, v]` says whether a graph has an edge there at all, which spares most of the reading.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from kbindex.util.arrays import Array, offsets_of
from kbindex.util.jit import kernel, leaf

from ...results.graph import Edge

_MOST_PARALLEL = 7  # three kinds of edge that hold both ways, and two kinds in either direction


class EdgeArrays(NamedTuple):
    """The fields of `Bundles` that kernels read."""

    offsets: Array
    weights: Array
    directions: Array


class _Scratch(NamedTuple):
    """Work space for `_grow`, which cannot allocate."""

    queue: Array  # the mapped nodes, in the order of their mapping
    taken: Array  # a mask of the second graph's nodes
    images: Array  # each free node's best match
    gains: Array  # what that match would add


@dataclass(frozen=True, slots=True, eq=False)
class Bundles:
    """The parallel edges between nodes u and v are the rows from `offsets[u * size + v]` to the next."""

    size: int
    edge_count: int
    offsets: Array
    edges: Array  # positions among the graph's edges
    weights: Array
    directions: Array  # 1 from u to v, -1 from v to u, 0 both ways

    @classmethod
    def of(cls, size: int, edges: Sequence[Edge]) -> Self:
        rows = sorted(
            (u * size + v, number, sign * edge.directed)
            for number, edge in enumerate(edges)
            for u, v, sign in ((edge.source, edge.target, 1), (edge.target, edge.source, -1))
        )
        cells, numbers, directions = np.array(rows, np.int64).reshape(-1, 3).T.copy()
        offsets = offsets_of(np.bincount(cells, minlength=size * size))
        weights = np.array([edge.weight for edge in edges], np.float64)[numbers]
        return cls(size, len(edges), offsets, numbers, weights, directions)

    @classmethod
    @cache
    def edgeless(cls, size: int) -> Self:
        return cls.of(size, ())

    @property
    def arrays(self) -> EdgeArrays:
        return EdgeArrays(self.offsets, self.weights, self.directions)


class Projection(NamedTuple):
    """A mapping of one graph into another, and the two terms of Eq. 6."""

    mapping: Array  # for each node of the first graph, its node in the second, or -1
    node_term: float
    edge_term: float
    per_node: float  # what a perfect match of two nodes adds to the score
    per_edge: float

    @property
    def score(self) -> float:
        return self.node_term + self.edge_term


def match(nodes: Array, a: Bundles, b: Bundles, beta: float, ends: Array | None = None) -> Projection:
    """The better of the projections in the two directions.

    `ends` has the shape of `nodes`. A matched edge is multiplied by the lesser value of its two ends.
    """
    ends = np.ones(nodes.shape) if ends is None else ends.copy()
    most_nodes, most_edges = max(a.size, b.size, 1), max(a.edge_count, b.edge_count, 1)
    if not (a.edge_count or b.edge_count):
        beta = 1.0
    per_node, per_edge = beta / most_nodes, (1 - beta) / most_edges
    nodes = nodes.copy()  # contiguous, so that one compiled form serves every call
    node_sum, edge_sum, mapping = _better_way(nodes, ends, a.arrays, b.arrays, per_node, per_edge)
    # Dividing first makes a graph score exactly 1 with itself.
    node_term, edge_term = beta * (node_sum / most_nodes), (1 - beta) * (edge_sum / most_edges)
    return Projection(mapping, node_term, edge_term, per_node, per_edge)


def matched_edges(a: Bundles, b: Bundles, mapping: Array) -> Iterator[tuple[int, int, float]]:
    """Each edge that a mapping carries over, its image, and the ratio of their weights."""
    partners = np.empty(_MOST_PARALLEL, np.int64)
    mapped = np.flatnonzero(mapping >= 0).tolist()
    for at, u in enumerate(mapped):
        for v in mapped[at + 1 :]:
            cell = u * a.size + v
            _pair_edges(a.arrays, cell, b.arrays, int(mapping[u] * b.size + mapping[v]), partners)
            for row, image in zip(range(a.offsets[cell], a.offsets[cell + 1]), partners, strict=False):
                if image >= 0:
                    low, high = sorted((float(a.weights[row]), float(b.weights[image])))
                    yield int(a.edges[row]), int(b.edges[image]), low / high


@kernel
def _better_way(
    nodes: Array, ends: Array, a: EdgeArrays, b: EdgeArrays, per_node: float, per_edge: float
) -> tuple[float, float, Array]:
    n, m = nodes.shape
    a_joined, b_joined = _joined(a.offsets, n), _joined(b.offsets, m)
    edges = _edge_table(nodes, ends, a, a_joined, b, b_joined)
    score, node_sum, edge_sum, mapping = _project(nodes, edges, a_joined, per_node, per_edge)
    back_score, back_node_sum, back_edge_sum, inverse = _project(
        nodes.T, edges.transpose(2, 3, 0, 1), b_joined, per_node, per_edge
    )
    if back_score > score:
        node_sum, edge_sum = back_node_sum, back_edge_sum
        mapping[:] = -1
        for x, u in enumerate(inverse):
            if u >= 0:
                mapping[u] = x
    return node_sum, edge_sum, mapping


@leaf
def _pair_edges(a: EdgeArrays, a_cell: int, b: EdgeArrays, b_cell: int, partners: Array) -> float:
    """Pair off two bundles, closest weights first and whatever the kinds, and sum the ratios."""
    a_first, a_end = a.offsets[a_cell], a.offsets[a_cell + 1]
    b_first, b_end = b.offsets[b_cell], b.offsets[b_cell + 1]
    for row in range(a_end - a_first):
        partners[row] = -1
    total, taken = 0.0, 0
    for _ in range(min(a_end - a_first, b_end - b_first)):
        best, best_row, best_image = 0.0, -1, -1
        for row in range(a_first, a_end):
            for image in range(b_first, b_end):
                free = partners[row - a_first] < 0 and not taken >> (image - b_first) & 1
                if free and a.directions[row] * b.directions[image] >= 0:
                    ratio = min(a.weights[row], b.weights[image]) / max(a.weights[row], b.weights[image])
                    if ratio > best:
                        best, best_row, best_image = ratio, row, image
        if best_row >= 0:
            partners[best_row - a_first] = best_image
            total, taken = total + best, taken | 1 << (best_image - b_first)
    return total


@kernel
def _joined(offsets: Array, size: int) -> Array:
    joined = np.empty((size, size), np.bool_)
    for cell in range(size * size):
        joined[cell // size, cell % size] = offsets[cell] < offsets[cell + 1]
    return joined


@kernel
def _edge_table(
    nodes: Array, ends: Array, a: EdgeArrays, a_joined: Array, b: EdgeArrays, b_joined: Array
) -> Array:
    n, m = nodes.shape
    if not len(a.weights) and not len(b.weights):  # the table is read only where nodes are joined
        return np.zeros((0, 0, 0, 0))
    edges = np.zeros((n, n, m, m))
    partners = np.empty(_MOST_PARALLEL, np.int64)
    for u in range(n):
        for v in range(u + 1, n):
            if not a_joined[u, v]:
                continue
            cell, directed = u * n + v, False
            for row in range(a.offsets[cell], a.offsets[cell + 1]):
                directed |= a.directions[row] != 0
            for x in range(m):
                for y in range(m):
                    if b_joined[x, y] and min(nodes[u, x], nodes[v, y], ends[u, x], ends[v, y]) > 0:
                        total = 0.0 if directed else edges[u, v, y, x]  # the same either way round
                        if not total:
                            total = _pair_edges(a, cell, b, x * m + y, partners)
                        edges[u, v, x, y] = total
            for x in range(m):
                for y in range(m):
                    if edges[u, v, x, y]:
                        edges[u, v, x, y] *= min(ends[u, x], ends[v, y])
                        edges[v, u, y, x] = edges[u, v, x, y]
    return edges


@leaf
def _sums(nodes: Array, edges: Array, joined: Array, mapping: Array) -> tuple[float, float]:
    node_sum = edge_sum = 0.0
    for u in range(len(mapping)):
        if mapping[u] >= 0:
            node_sum += nodes[u, mapping[u]]
            for v in range(u):
                if mapping[v] >= 0 and joined[u, v]:
                    edge_sum += edges[u, v, mapping[u], mapping[v]]
    return node_sum, edge_sum


@kernel
def _project(
    nodes: Array, edges: Array, joined: Array, per_node: float, per_edge: float
) -> tuple[float, float, float, Array]:
    """Grow a mapping from each edge, and once from the nodes alone. Give the best with its score and sums."""
    n, m = nodes.shape
    mapping = np.full(n, -1)
    scratch = _Scratch(np.empty(n, np.int64), np.empty(m, np.bool_), np.empty(n, np.int64), np.empty(n))
    _grow(nodes, edges, joined, per_node, per_edge, mapping, False, scratch)
    node_sum, edge_sum = _sums(nodes, edges, joined, mapping)
    best_score = per_node * node_sum + per_edge * edge_sum
    best = best_score, node_sum, edge_sum, mapping.copy()
    for u in range(n):
        for v in range(u + 1, n):
            most, u_image, v_image = -1.0, -1, -1
            for x in range(m if joined[u, v] else 0):
                for y in range(m):
                    if edges[u, v, x, y] > 0:
                        gain = per_node * (nodes[u, x] + nodes[v, y]) + per_edge * edges[u, v, x, y]
                        if gain > most:
                            most, u_image, v_image = gain, x, y
            if u_image < 0:
                continue
            mapping[:] = -1
            mapping[u], mapping[v] = u_image, v_image
            _grow(nodes, edges, joined, per_node, per_edge, mapping, True, scratch)
            node_sum, edge_sum = _sums(nodes, edges, joined, mapping)
            score = per_node * node_sum + per_edge * edge_sum
            if score > best_score:
                best_score, best = score, (score, node_sum, edge_sum, mapping.copy())
    return best


@leaf
def _grow(
    nodes: Array,
    edges: Array,
    joined: Array,
    per_node: float,
    per_edge: float,
    mapping: Array,
    follow_edges: bool,
    scratch: _Scratch,
) -> None:
    """Extend a mapping breadth first. When the queue runs dry, go on from the best pair of free nodes.

    Each free node keeps its best image, which holds until that is taken or the head of the queue moves on.
    """
    n, m = nodes.shape
    queue, taken, images, gains = scratch
    taken[:] = False
    head = tail = 0
    for u in range(n):
        if mapping[u] >= 0:
            queue[tail], taken[mapping[u]] = u, True
            tail += 1
    previous = n
    while tail < min(n, m):
        u = queue[head] if follow_edges and head < tail else -1
        most, node = -1.0, -1
        for v in range(n):
            if mapping[v] >= 0 or (u >= 0 and not joined[u, v]):
                continue
            if u != previous or (images[v] >= 0 and taken[images[v]]):
                best, image = -1.0, -1
                for y in range(m):
                    along = edges[u, v, mapping[u], y] if u >= 0 else 1.0
                    if along > 0 and nodes[v, y] > 0 and not taken[y]:
                        gain = per_node * nodes[v, y] + per_edge * along if u >= 0 else nodes[v, y]
                        if gain > best:
                            best, image = gain, y
                gains[v], images[v] = best, image
            if gains[v] > most:
                most, node = gains[v], v
        previous = u
        if node >= 0:
            mapping[node], taken[images[node]], queue[tail] = images[node], True, node
            tail += 1
        elif u >= 0:
            head += 1
        else:
            break
