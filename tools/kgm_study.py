"""Measure keyphrase graph matching: agreement with people, closeness to exhaustive search, and speed.

    python tools/kgm_study.py INDEX SET [--split NAME]

SET is a folder with `documents.jsonl` (`id`, `text`) and `pairs.tsv` (`a`, `b`, `score`).
Given a keyphrase set instead (`keyphrases` in each document, no pairs), it compares WikiRank's tf-idf cuts.
The tests use the plain searches here as their oracles.
"""

import argparse
import sys
import time
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations, product
from pathlib import Path

import networkx as nx
import numpy as np

from kbengine.evaluation.keyphrases_task import score_phrases
from kbengine.evaluation.metrics import pearson
from kbengine.evaluation.sets import PAIRS, read_keyphrases, read_similarity
from kbengine.keyphrases.candidates import Candidates
from kbengine.keyphrases.wikirank import wikirank
from kbengine.results.graph import EDGE_KINDS, Edge
from kbengine.similarity import Background, GraphSettings, measure
from kbengine.similarity.kgm import GraphMatching
from kbengine.similarity.matching import Bundles, match
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex import Index

BETA = GraphSettings().beta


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


def report_closeness(name, cases):
    forms = [both_forms(*case) for case in cases]
    found, best = np.array([(match(*fast).score, exhaustive(*slow)) for fast, slow in forms]).T
    shares = found[best > 0] / best[best > 0]
    print(
        f"{name}: {len(shares)} pairs, optimal in {np.mean(shares > 1 - 1e-9):.1%}, "
        f"mean {shares.mean():.2%} of the optimum, least {shares.min():.1%}"
    )


def report_speed(cases):
    forms = [both_forms(*case) for case in cases]
    start = time.process_time()
    for fast, _ in forms:
        match(*fast)
    middle = time.process_time()
    for _, slow in forms:
        plain(*slow)
    kernel, networkx = middle - start, time.process_time() - middle
    print(f"matching {len(forms)} pairs: {kernel:.3f} s, NetworkX {networkx:.2f} s, {networkx / kernel:.0f}x")


def first_six(nodes, *sides):
    return nodes[:6, :6], *([edge for edge in edges if max(edge.source, edge.target) < 6] for edges in sides)


def analyse(index, records):
    pipeline, texts = Pipeline(index.pipeline), (record.text for record in records)
    return [Document(index, words.text, pipeline, words) for words in pipeline.tag(texts)]


def study_cuts(index, labelled):
    documents = [Candidates(document, "tagme") for document in analyse(index, labelled.records)]
    print(f"F1@10 over {len(documents)} documents")
    for kept in (10, 12, 15, 20, 30, sys.maxsize):
        found = [[each.phrases[row].text for row, _ in wikirank(each, 10, kept)] for each in documents]
        scores = [score_phrases(*both)["f1"] for both in zip(found, labelled.gold, strict=True)]
        print(f"{100 * np.mean(scores):.1f}  {'all' if kept == sys.maxsize else kept} candidates kept")


def study_pairs(index, records, rated):
    documents, pairs = analyse(index, records), rated.pairs

    def report(name, settings):
        kgm = measure(index, "kgm", settings)
        scores = kgm.scores([kgm.prepare(document) for document in documents], pairs)
        print(f"{pearson(scores, rated.scores):.3f}  {name}", flush=True)

    paper = GraphSettings.paper()
    print(f"Pearson r over {len(pairs)} pairs")
    for linker in ("tagme", "le-tagme", "lookup"):
        report(linker, replace(paper, linker=linker))
    report("tagme, the set as background", replace(paper, background=Background.of(documents)))
    report("tagme, Wikipedia's PageRank", replace(paper, pagerank="wikipedia"))
    report("tagme, classes by whole words", replace(paper, class_match="words"))
    for count in range(len(EDGE_KINDS)):
        for kinds in combinations(EDGE_KINDS, count):
            report(f"tagme, edges: {' '.join(kinds) or 'none'}", replace(paper, edges=kinds))

    kgm = GraphMatching(index, paper)
    graphs = [kgm.prepare(document) for document in documents]
    cases = [
        (kgm.node_table([a], [b]), a.described.edges, b.described.edges)
        for a, b in ((graphs[first], graphs[second]) for first, second in pairs)
        if len(a) and len(b)
    ]
    random = np.random.default_rng(0)
    report_closeness("random graphs", [random_case(random) for _ in range(1000)])
    report_closeness("the set's graphs, cut to six nodes", [first_six(*case) for case in cases])
    report_speed(cases)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Index.open)
    parser.add_argument("set", type=Path)
    parser.add_argument("--split", help="as in `kbindex eval`")
    arguments = parser.parse_args()

    if (arguments.set / PAIRS).exists():
        study_pairs(arguments.index, *read_similarity(arguments.set, arguments.split))
    else:
        study_cuts(arguments.index, read_keyphrases(arguments.set, arguments.split))


if __name__ == "__main__":
    main()
