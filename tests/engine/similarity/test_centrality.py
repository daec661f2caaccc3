import networkx as nx
import numpy as np
import pytest

from kbengine.similarity.kgm.centrality import closeness
from kbindex.util.pagerank import pagerank_of_matrix


@pytest.mark.parametrize("size", range(1, 13))
def test_centralities_agree_with_networkx(size):
    random = np.random.default_rng(size)
    weights = random.random((size, size)) * (random.random((size, size)) < 0.2) * (1 - np.eye(size))
    ranks = nx.pagerank(nx.DiGraph(weights), tol=1e-12, max_iter=1000)
    assert pagerank_of_matrix(weights) == pytest.approx(list(ranks.values()))
    graph = nx.Graph(np.maximum(weights, weights.T))
    central = nx.closeness_centrality(graph, distance=lambda u, v, edge: 1 / edge["weight"])
    assert closeness(weights) == pytest.approx(list(central.values()))
