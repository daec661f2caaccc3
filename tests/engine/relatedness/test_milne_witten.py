import random
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbengine.relatedness import hubs, inlink_chunks
from kbengine.relatedness import shared_inlinks as counting
from kbengine.relatedness.milne_witten import milne_witten, milne_witten_matrix, nearest
from kbindex import Index
from kbindex.util.arrays import Ragged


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


def test_hubs_change_no_relatedness(demo_folder, demo_index, monkeypatch):
    entities = np.argsort(demo_index.indegree)[-100:]
    expected = milne_witten_matrix(demo_index, entities, entities[::3])
    monkeypatch.setattr(hubs, "WORTH_A_TABLE", 0)
    monkeypatch.setattr(hubs, "LEAST_INLINKS", int(demo_index.indegree[entities[50]]))
    index = Index.open(demo_folder)
    assert 50 <= (hubs.hubs_of(index).ranks(entities) >= 0).sum() < 100
    assert np.array_equal(milne_witten_matrix(index, entities, entities[::3]), expected)


def test_hubs_get_their_table_only_once_walking_them_has_cost_as_much():
    found = hubs.Hubs(InlinkLists([range(10), range(100)]), least_inlinks=1)
    assert [found.ranks(np.array([1])).item() for _ in range(3)] == [-1, -1, 0]


def test_two_hubs_are_compared_only_once(monkeypatch):
    monkeypatch.setattr(hubs, "LEAST_INLINKS", 1)
    monkeypatch.setattr(hubs, "WORTH_A_TABLE", 0)
    index, both = InlinkLists([range(10), range(5, 20)]), np.arange(2)
    first = counting.shared_inlinks(index, both, both)
    monkeypatch.delattr(hubs, "_count")
    assert first.tolist() == counting.shared_inlinks(index, both, both).tolist() == [[0, 5], [5, 0]]


def test_a_runner_up_is_compared_with_the_hubs_only_once(monkeypatch):
    monkeypatch.setattr(hubs, "WORTH_A_TABLE", 0)
    index, first = InlinkLists([range(5, 100), range(10)]), np.arange(1)
    found = hubs.Hubs(index, least_inlinks=50)
    assert found.with_others(first + 1, first).tolist() == [[5]]
    index.lists = Ragged.of([[], []])
    assert found.with_others(first + 1, first).tolist() == [[5]]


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


class InlinkLists:
    """Stands in for an index of 100,000 entities, which is several blocks of sources."""

    def __init__(self, lists):
        self.lists = Ragged.of(lists)
        self.indegree = self.lists.lengths()
        self.columns = {"indegree": self.indegree}
        self.inlinks = self.lists.__getitem__

    def __len__(self):
        return 100_000

    def inlinks_of(self, entities):
        assert self.indegree[entities].sum() <= inlink_chunks.INLINKS_AT_ONCE
        return self.lists.take(entities)


@pytest.mark.parametrize("at_once", [1_000_000, 7_000])
@pytest.mark.parametrize("hub_count", [0, 3, 70, 200])
def test_counts_are_exact_across_blocks_whichever_entities_are_hubs(monkeypatch, at_once, hub_count):
    monkeypatch.setattr(inlink_chunks, "INLINKS_AT_ONCE", at_once)
    monkeypatch.setattr(hubs, "LEAST_INLINKS", 1)
    monkeypatch.setattr(hubs, "WORTH_A_TABLE", 0)
    monkeypatch.setattr(hubs, "MOST_HUBS", hub_count)
    monkeypatch.setattr(hubs, "MOST_RUNNERS_UP", 20)
    chance = random.Random(2)
    edges = [0, 63, 64, 32_767, 32_768, 65_536, 99_999]
    sizes = [30_000, 0, 9_000, 60_000, *range(400, 600, 2)]
    sets = [{*chance.sample(range(100_000), size), *edges} for size in sizes] + [set()]
    index, everything = InlinkLists(list(map(sorted, sets))), list(range(len(sets)))
    expected = np.array([[len(a & b) * (a is not b) for b in sets] for a in sets])

    some = chance.choices(everything, k=70), chance.choices(everything, k=90)
    # Each matrix finds more of its pairs of hubs remembered.
    for rows, columns in ([3], []), ([0], [1]), ([3, 0, 1, 2], [2, 4, 0]), some, (everything,) * 2, some:
        found = counting.shared_inlinks(index, np.array(rows, int), np.array(columns, int))
        assert np.array_equal(found, expected[rows][:, columns])

    chosen = np.array(chance.sample(everything, 80))
    places, counts = counting.shared_among(index, chosen)
    below = np.tril(counts, -1)
    assert np.array_equal((below + below.T)[places][:, places], expected[chosen][:, chosen])
