import numpy as np
import pytest
from plain_matching import both_forms, exhaustive, plain, random_case

from kbengine.results.graph import CO_OCCURRENCE, SUBCLASS, Edge
from kbengine.similarity.kgm.matching import Bundles, match, matched_edges


@pytest.fixture(scope="module")
def cases():
    random = np.random.default_rng(1)
    return [both_forms(*random_case(random)) for _ in range(200)]


def test_never_above_exhaustive_search_and_close_to_it(cases):
    found, best = np.array([(match(*fast).score, exhaustive(*slow)) for fast, slow in cases]).T
    assert (found <= best + 1e-12).all()
    assert found.sum() > 0.97 * best.sum()


def test_kernel_agrees_with_the_networkx_version(cases):
    for fast, slow in cases:
        assert match(*fast).score == pytest.approx(plain(*slow))


def test_larger_graphs_whose_nodes_compete_agree_with_the_networkx_version():
    random, size = np.random.default_rng(2), 10
    for density in (0.1, 0.3, 0.9):
        slots = [(u, v, kind) for u in range(size) for v in range(u) for kind in (CO_OCCURRENCE, SUBCLASS)]
        a, b = ([Edge(*s, 1 - random.random()) for s in slots if random.random() < density] for _ in range(2))
        # Every node likes the same few images best, so that those are always taken already.
        nodes = (random.random(size) + random.random((size, size)) / 10) * (random.random((size, size)) < 0.8)
        fast, slow = both_forms(nodes, a, b)
        assert match(*fast).score == pytest.approx(plain(*slow))


def test_projection_is_injective_and_its_edges_add_up(cases):
    for (nodes, a, b, beta), _ in cases:
        projection = match(nodes, a, b, beta)
        mapped = np.flatnonzero(projection.mapping >= 0)
        images = projection.mapping[mapped]
        assert len(set(images)) == len(images)
        assert (nodes[mapped, images] > 0).all()
        edges = list(matched_edges(a, b, projection.mapping))
        assert len({edge[0] for edge in edges}) == len({edge[1] for edge in edges}) == len(edges)
        assert projection.per_edge * sum(edge[2] for edge in edges) == pytest.approx(projection.edge_term)


def test_a_graph_scores_one_with_itself_even_if_all_nodes_are_alike(cases):
    for (_, a, _, beta), _ in cases:
        assert match(np.ones((a.size, a.size)), a, a, beta).score == 1


def test_equation_6_by_hand():
    a = Bundles.of(3, [Edge(0, 1, CO_OCCURRENCE, 0.4)])
    b = Bundles.of(3, [Edge(1, 0, SUBCLASS, 0.8), Edge(0, 1, SUBCLASS, 0.1)])
    score = match(np.diag([1, 0.5, 0.25]), a, b, 0.71).score
    assert score == pytest.approx(0.71 * 1.75 / 3 + 0.29 * 0.5 / 2)


def test_a_directed_edge_keeps_its_direction():
    a, b = (Bundles.of(2, [Edge(*ends, SUBCLASS, 0.8)]) for ends in ((0, 1), (1, 0)))
    assert match(np.eye(2), a, b, 0.71).edge_term == 0


def test_without_edges_the_nodes_are_the_whole_score():
    assert match(np.array([[0.5, 0.0]]), Bundles.of(1, []), Bundles.of(2, []), 0.71).score == 0.25
