from math import log

import networkx as nx
import numpy as np
import pytest

from kbengine.relatedness.wpath import WPath
from kbindex.errors import UnknownEntityError

ONTOLOGY = [
    ("Place", "Thing"),
    ("Agent", "Thing"),
    ("Building", "Place"),
    ("City", "Place"),
    ("Organisation", "Agent"),
    ("Library", "Building"),
    ("Library", "Organisation"),
    ("SportsTeam", "Organisation"),
    ("Empty", "Place"),
    ("EmptyToo", "Empty"),
]
TYPES = [
    ("A", "City"),
    ("B", "City"),
    ("C", "Library"),
    ("D", "SportsTeam"),
    ("E", "Building"),
    ("F", "Agent"),
]


@pytest.fixture
def wpath(make_index):
    return WPath(make_index(ontology=ONTOLOGY, types=TYPES, links=[("A", "B")], labels=list("ABCDEF")))


def by_networkx(a, b):
    graph = nx.DiGraph(ONTOLOGY)
    above_a, above_b = (nx.shortest_path_length(graph, source=name) for name in (a, b))
    common = above_a.keys() & above_b.keys()
    instances = min(sum(nx.has_path(graph, kind, name) for _, kind in TYPES) for name in common)
    length = min(above_a[name] + above_b[name] for name in common)
    return 1 / (1 + length * 0.8 ** -log(max(instances, 1) / len(TYPES)))


def test_wpath_agrees_with_networkx(wpath):
    names = list(nx.DiGraph(ONTOLOGY))
    classes = np.array([wpath.resolve(name) for name in names])
    matrix = wpath.matrix(classes, classes)
    assert np.allclose(matrix, [[by_networkx(a, b) for b in names] for a in names])
    assert np.array_equal(matrix, matrix.T)
    assert np.array_equal(matrix == 1, np.eye(len(names)))
    assert wpath.matrix(classes[:0], classes).shape == (0, len(names))


def test_classes_resolve_in_usual_spellings_or_get_suggestions(wpath):
    spellings = ["SportsTeam", "sports team", "dbo:SportsTeam", "<http://dbpedia.org/ontology/SportsTeam>"]
    assert len({wpath.resolve(name) for name in spellings}) == 1
    assert wpath.resolve("http://www.w3.org/2002/07/owl#Thing") == wpath.resolve("Thing")
    with pytest.raises(UnknownEntityError, match="did you mean Library"):
        wpath.resolve("Libary")
