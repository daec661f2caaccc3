"""Graph matching written plainly, and by exhaustive search: the oracles for its kernels."""

from functools import cache
from itertools import combinations, permutations, product

import networkx as nx

from kbengine.options.similarity import EDGE_KINDS, GraphSettings
from kbengine.results.graph import Edge
from kbengine.similarity.kgm.matching import Bundles

BETA = GraphSettings.paper().beta


def multigraph(size, edges):
    graph = nx.MultiGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from((edge.source, edge.target, {"edge": edge}) for edge in edges)
    return graph


def ratios(g, u, v, h, x, y):
    """The ratio of weights for each edge between u and v and each between x and y that may be its image."""
    found = {}
    for (i, one), (j, other) in product(g[u].get(v, {}).items(), h[x].get(y, {}).items()):
        e, f = one["edge"], other["edge"]
        if not (e.directed and f.directed) or (e.source == u) == (f.source == x):
            found[i, j] = min(e.weight, f.weight) / max(e.weight, f.weight)
    return found


def scales(g, h):
    """What a perfect match of nodes, and one of edges, adds to Eq. 6."""
    edges = max(g.number_of_edges(), h.number_of_edges())
    return (BETA if edges else 1) / max(len(g), len(h)), (1 - BETA) / max(edges, 1)


def equation_6(nodes, mapping, between, per_node, per_edge):
    edge_sum = sum(between(u, v, x, y) for (u, x), (v, y) in combinations(mapping, 2))
    return per_node * sum(nodes[u][x] for u, x in mapping) + per_edge * edge_sum


def exhaustive(nodes, g, h):
    """The largest value of Eq. 6 over all injective mappings of nodes and of edges."""
    if len(g) > len(h):
        return exhaustive(nodes.T, h, g)

    def assign(left):
        if not left:
            return 0
        ((i, j), ratio), *rest = left
        return max(assign(rest), ratio + assign([(k, r) for k, r in rest if k[0] != i and k[1] != j]))

    between = cache(lambda u, v, x, y: assign(list(ratios(g, u, v, h, x, y).items())))
    table, weights = nodes.tolist(), scales(g, h)
    # No term is negative, so it is enough to map every node and then drop the forbidden pairs.
    return max(
        equation_6(table, [(u, x) for u, x in enumerate(images) if table[u][x]], between, *weights)
        for images in permutations(h, len(g))
    )


def plain_projection(nodes, g, h):
    """Algorithm 3 in one direction, as one would write it with NetworkX."""
    per_node, per_edge = scales(g, h)

    def between(u, v, x, y):
        total, left = 0, ratios(g, u, v, h, x, y)
        while left:
            i, j = max(left, key=left.get)
            total, left = total + left[i, j], {k: r for k, r in left.items() if k[0] != i and k[1] != j}
        return total

    def free(mapping, sources, images):
        taken = set(mapping.values())
        return [(v, y) for v in sources if v not in mapping for y in images if y not in taken and nodes[v][y]]

    def grow(mapping, follow_edges):
        queue = list(mapping)
        while True:
            if queue and follow_edges:
                u, x = queue[0], mapping[queue[0]]
                along = {(v, y): between(u, v, x, y) for v, y in free(mapping, g[u], h[x])}
                gains = {(v, y): per_node * nodes[v][y] + per_edge * e for (v, y), e in along.items() if e}
                if not gains:
                    queue.pop(0)
                    continue
            elif not (gains := {(v, y): nodes[v][y] for v, y in free(mapping, g, h)}):
                return equation_6(nodes, mapping.items(), between, per_node, per_edge)
            v, y = max(gains, key=gains.get)
            mapping[v] = y
            queue.append(v)

    best = grow({}, False)
    for u, v in {tuple(sorted(ends)) for ends in g.edges()}:
        gains = {
            (x, y): per_node * (nodes[u][x] + nodes[v][y]) + per_edge * along
            for x in h
            for y in h[x]
            if nodes[u][x] and nodes[v][y] and (along := between(u, v, x, y))
        }
        if gains:
            best = max(best, grow(dict(zip((u, v), max(gains, key=gains.get), strict=True)), True))
    return best


def plain(nodes, g, h):
    return max(plain_projection(nodes.tolist(), g, h), plain_projection(nodes.T.tolist(), h, g))


def random_case(random):
    """A node table and the edges of two graphs of two to six nodes."""
    sizes = random.integers(2, 7, 2).tolist()
    nodes = random.random(sizes) * (random.random(sizes) < 0.7)
    sides = []
    for size in sizes:
        density = random.random() * 0.3
        slots = [
            slot for slot in product(combinations(range(size), 2), EDGE_KINDS) if random.random() < density
        ]
        sides.append(
            [Edge(*random.permutation(ends).tolist(), kind, 1 - random.random()) for ends, kind in slots]
        )
    return nodes, *sides


def both_forms(nodes, a, b):
    """The arguments of `match`, and those of the plain searches."""
    n, m = nodes.shape
    return (nodes, Bundles.of(n, a), Bundles.of(m, b), BETA), (nodes, multigraph(n, a), multigraph(m, b))
