import math
import random

import networkx as nx
import numpy as np
import pytest

from kbindex.ingest.dag import acyclic_edges

ONTOLOGY = [("Place", "Thing"), ("City", "Place"), ("Work", "Thing"), ("Book", "Work"), ("Ship", "Thing")]


def types_of(index, title):
    return [index.classes.names[c] for c in index.classes.of_entity[index.resolve(title)]]


def test_types_are_the_most_specific_and_count_for_their_ancestors(make_index):
    types = [("Oslo", "City"), ("Oslo", "Place"), ("Alps", "Location"), ("Emma", "Book"), ("Oslo__1", "Ship")]
    index = make_index(links=[("Oslo", "Alps"), ("Emma", "Love")], ontology=ONTOLOGY, types=types)
    assert [types_of(index, t) for t in ("Oslo", "Alps", "Love")] == [["City"], ["Place"], []]
    classes = index.classes
    instances = dict(zip(classes.names, classes.instances, strict=True))
    assert instances == {"Thing": 3, "Place": 2, "City": 1, "Work": 1, "Book": 1, "Ship": 0}
    information = dict(zip(classes.names, classes.information_content, strict=True))
    assert information["Thing"] == 0
    assert information["Place"] == pytest.approx(-math.log(2 / 3))
    assert math.isfinite(information["Ship"])


def test_types_need_no_ontology(make_index):
    index = make_index(links=[("Oslo", "Alps")], types=[("Oslo", "City"), ("Oslo", "Wikidata:Q515")])
    assert types_of(index, "Oslo") == ["City"]


def test_categories_form_a_dag(make_index):
    broader = [("Cats", "Animals"), ("Animals", "Life"), ("Life", "Root"), ("Life", "Cats"), ("Cats", "Cats")]
    index = make_index(links=[("Lion", "Africa")], categories=[("Lion", "Cats")], broader=broader)
    categories = index.categories
    (cats,) = categories.of_entity[index.resolve("Lion")]
    distances = {categories.names[c]: d for c, d in categories.ancestors(cats).items()}
    assert distances == {"Cats": 0, "Animals": 1, "Life": 2, "Root": 3}
    assert index.manifest.counts["category_edges"] == 3


@pytest.mark.parametrize("seed", range(20))
def test_only_edges_on_cycles_are_cut(seed):
    rng = random.Random(seed)
    edges = sorted({(rng.randrange(30), rng.randrange(30)) for _ in range(rng.randint(20, 70))})
    kept = acyclic_edges(*np.array(edges, np.uint32).T, 30)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(e for e, keep in zip(edges, kept, strict=True) if keep))
    whole = nx.DiGraph(edges)
    assert all(keep or nx.has_path(whole, b, a) for (a, b), keep in zip(edges, kept, strict=True))
