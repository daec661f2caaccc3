import random
from itertools import combinations

import numpy as np
import pytest

from kbengine import Engine
from kbengine.measures.neighbourhood import PARTS, Neighbourhood
from kbengine.measures.profiles import Facts, Profile

TOPICS = ("River", "Band")
# Each rare entity has one inlink, and no two share one.
LINKS = [
    (f"{topic}_{page}", f"{topic}_{target}")
    for topic in TOPICS
    for page in range(6)
    for target in (f"rare_{page}", "hub", "centre", (page + 1) % 6)
]


def parts(engine, a, b):
    return {part.name: part.contribution for part in engine.related(a, b).parts}


@pytest.fixture(scope="module")
def basic(make_index):
    labels = ["Orphan", *sorted({target for _, target in LINKS})]
    return Engine(make_index(links=[*LINKS, ("River_1", "River_0")], labels=labels))


def test_entities_with_no_shared_inlink_are_still_told_apart(basic):
    assert basic.related("River_rare_0", "River_rare_3", measure="milne-witten").score == 0
    assert basic.related("River_rare_0", "River_rare_3").score > 0
    assert basic.related("River_rare_0", "Band_rare_3").score == 0


def test_links_both_ways_count_double(basic):
    both, one, none = (parts(basic, "River_1", f"River_{other}")["direct links"] for other in (0, 2, 4))
    assert both == 2 * one > none == 0


def test_what_only_one_page_mentions_does_not_pass_for_that_page(basic):
    found = parts(basic, "River_0", "River_rare_0")
    assert [name for name, contribution in found.items() if contribution] == ["direct links"]


def test_an_entity_of_which_nothing_is_known(basic):
    assert basic.related("Orphan", "Orphan").score == 1
    assert (basic.related("Orphan", "River_hub").score, basic.nearest("Orphan")) == (0, ())


def test_parts_follow_what_the_index_has(basic, make_index):
    assert tuple(parts(basic, "River_0", "Band_0")) == PARTS[:3]
    categories = [("River_0", "Saxony"), ("Band_0", "Saxony")]
    engine = Engine(make_index(links=LINKS, categories=categories))
    found = parts(engine, "River_rare_0", "Band_rare_0")
    assert tuple(found) == PARTS[:4]
    assert [name for name, contribution in found.items() if contribution] == ["categories"]


def test_text_reaches_an_entity_through_the_pages_that_link_to_it(make_index):
    words = {"River": "water flows past banks to the sea", "Band": "guitar songs fill albums on tour"}
    abstracts = [(f"{topic}_{page}", text) for topic, text in words.items() for page in range(20)]
    links = [(page, f"{page}_rare") for page, _ in abstracts]
    engine = Engine(make_index(links=links, abstracts=abstracts))
    alike, unlike = (parts(engine, "River_0_rare", f"{topic}_1_rare") for topic in TOPICS)
    assert [name for name, contribution in alike.items() if contribution] == ["text"]
    assert alike["text"] > 2 * unlike["text"]


def test_text_vectors_are_the_indexs(demo_index):
    stored = demo_index.terms.of_entity(np.arange(len(demo_index)))
    assert stored.any()
    assert np.allclose([Facts.of(demo_index, entity).text for entity in range(len(stored))], stored)


def test_scores_are_symmetric_bounded_and_the_sum_of_their_parts(demo_index):
    engine = Engine(demo_index)
    titles = [demo_index.title(entity) for entity in np.argsort(demo_index.indegree)[-10:]]
    titles += random.Random(0).sample(list(demo_index.titles), 15)
    pairs = list(combinations(sorted(set(titles)), 2))
    backwards = engine.related_many((b, a) for a, b in pairs)
    for found, mirrored in zip(engine.related_many(pairs), backwards, strict=True):
        assert found.parts == mirrored.parts
        assert all(part.contribution >= 0 for part in found.parts)
        assert found.score == pytest.approx(sum(part.contribution for part in found.parts))
        assert found.score < 1


def test_nearest_agrees_with_scoring_every_entity(basic):
    measure, everything = Neighbourhood(basic.index), range(len(basic.index))
    for entity in everything:
        scores = [(other, measure.score(entity, other)) for other in everything if other != entity]
        best = sorted((pair for pair in scores if pair[1]), key=lambda pair: -pair[1])
        assert measure.nearest(entity, 3) == best[:3]


def test_hubs_are_sampled_so_that_their_overlap_is_kept(make_index):
    links = [(f"P{page}", "A") for page in range(8000)] + [(f"P{page}", "B") for page in range(4000, 12000)]
    index = make_index(links=links)
    a, b = (Profile.of(index, Facts.of(index, index.resolve(title))).links for title in "AB")
    assert len(a.ids) == len(b.ids) == 2000
    assert a.cosine(b) == pytest.approx(0.5, abs=0.05)
