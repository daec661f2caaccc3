import random
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbengine.measures.milne_witten import milne_witten, milne_witten_matrix, nearest
from kbengine.measures.shared_inlinks import shared_inlinks
from kbindex.arrays import Ragged


def by_sets(links, a, b):
    into_a, into_b = ({source for source, target in links if target == entity} for entity in (a, b))
    if a == b or not into_a & into_b:
        return float(a == b)
    small, large = sorted((len(into_a), len(into_b)))
    pages = len({source for source, _ in links})
    return max(0, 1 - (log(large) - log(len(into_a & into_b))) / (log(pages) - log(small)))


def test_pair_matrix_and_nearest_agree_with_sets(make_index):
    chance = random.Random(1)
    links = [(f"P{chance.randrange(40)}", f"P{int(chance.random() ** 2 * 50)}") for _ in range(300)]
    links = [(source, target) for source, target in links if source != target]
    index = make_index(links=links, labels=["Orphan", *(f"P{number}" for number in range(50))])
    titles, everything = list(index.titles), np.arange(len(index))
    expected = np.array([[by_sets(links, a, b) for b in titles] for a in titles])
    assert ((expected > 0) & (expected < 1)).sum() > 200

    assert np.allclose([[milne_witten(index, a, b) for b in everything] for a in everything], expected)
    assert np.allclose(milne_witten_matrix(index, everything, everything), expected)
    for entity in everything:
        best = sorted((score for score in np.delete(expected[entity], entity) if score > 1e-9), reverse=True)
        found = nearest(index, entity, 5)
        assert [score for _, score in found] == pytest.approx(best[:5])
        assert [expected[entity, other] for other, _ in found] == pytest.approx(best[:5])


def test_entities_that_every_article_links_to_are_fully_related(make_index):
    index = make_index(links=[("A", "X"), ("A", "Y"), ("B", "X"), ("B", "Y")], labels=list("ABXY"))
    assert milne_witten(index, index.resolve("X"), index.resolve("Y")) == 1


@given(st.data())
def test_any_matrix_is_symmetric_in_range_and_equal_to_its_pairs(demo_index, data):
    pool = st.sampled_from([*np.argsort(demo_index.indegree)[-25:].tolist(), 0, len(demo_index) - 1])
    rows, columns = (np.array(data.draw(st.lists(pool, max_size=8)), np.int64) for _ in range(2))
    matrix = milne_witten_matrix(demo_index, rows, columns)
    assert np.array_equal(matrix, milne_witten_matrix(demo_index, columns, rows).T)
    assert ((matrix >= 0) & (matrix <= 1)).all()
    assert (matrix[rows[:, None] == columns] == 1).all()
    pairs = [milne_witten(demo_index, a, b) for a in rows for b in columns]
    assert matrix.ravel().tolist() == pytest.approx(pairs)


@pytest.mark.parametrize("at_once", [1_000_000, 7_000])
def test_the_sweep_counts_across_blocks_of_sources(monkeypatch, at_once):
    monkeypatch.setattr("kbengine.measures.shared_inlinks.INLINKS_AT_ONCE", at_once)
    chance = random.Random(2)
    edges = [0, 32_767, 32_768, 65_536, 99_999]
    lists = [
        sorted({*chance.sample(range(100_000), size), *edges}) for size in (30_000, 0, 9_000, 500, 60_000)
    ]

    class Large:
        indegree = np.array(list(map(len, lists)))

        def inlinks(self, entity):
            return np.array(lists[entity], np.uint32)

        def __len__(self):
            return 100_000

        def inlinks_of(self, entities):
            assert self.indegree[entities].sum() <= at_once
            return Ragged.of(lists).take(entities)

    rows, columns = [4, 0, 1, 2], [2, 3, 0]
    expected = [[len(set(lists[a]) & set(lists[b])) * (a != b) for b in columns] for a in rows]
    assert shared_inlinks(Large(), np.array(rows), np.array(columns)).tolist() == expected
