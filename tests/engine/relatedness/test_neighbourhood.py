import random
from functools import reduce
from itertools import combinations

import numpy as np
import pytest

from kbengine import Engine
from kbengine.relatedness.ego_network import EgoNetwork
from kbengine.relatedness.neighbourhood import Neighbourhood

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
    assert parts(basic, "River_rare_0", "River_rare_3")["topic"] > 0
    assert parts(basic, "River_rare_0", "Band_rare_3")["topic"] == 0


def test_links_both_ways_count_most(make_index):
    engine = Engine(make_index(links=[("A", "B"), ("B", "A"), ("C", "D"), ("D", "E"), ("E", "C")]))
    both, one, none = (parts(engine, *pair)["direct links"] for pair in ("AB", "CD", "AC"))
    assert both == pytest.approx(4 * one)
    assert one > none == 0


def test_a_specific_partner_outranks_a_hub(make_index):
    links = [(f"P{page}", target) for page in range(4) for target in ("Seed", "Partner")]
    links += [(f"P{page}", "Hub" if page < 40 else "Other") for page in range(100)]
    engine = Engine(make_index(links=links))
    partner, hub = (parts(engine, "Seed", other)["shared inlinks"] for other in ("Partner", "Hub"))
    assert partner > 1.5 * hub > 0


def test_rare_title_words_count_most_and_qualifiers_not_at_all(make_index):
    labels = ["John_Quill_(poet)", "Mary_Quill", "Ann_Lee_(poet)", *(f"John_Doe{n}" for n in range(30))]
    engine = Engine(make_index(links=LINKS, labels=labels))
    rare, common, qualifier = (
        parts(engine, labels[0], other)["title words"] for other in (labels[1], labels[3], labels[2])
    )
    assert rare > 2 * common > qualifier == 0


def test_an_entity_of_which_nothing_is_known(basic):
    assert basic.related("Orphan", "Orphan").score == 1
    assert (basic.related("Orphan", "River_hub").score, basic.nearest("Orphan")) == (0, ())


def test_text_reaches_an_entity_through_the_pages_that_link_to_it(make_index):
    words = {"River": "water flows past banks to the sea", "Band": "guitar songs fill albums on tour"}
    abstracts = [(f"{topic}_{page}", text) for topic, text in words.items() for page in range(20)]
    links = [(page, f"{page}_rare") for page, _ in abstracts]
    engine = Engine(make_index(links=links, abstracts=abstracts))
    alike, unlike = (parts(engine, "River_0_rare", f"{topic}_1_rare") for topic in TOPICS)
    assert alike["topic"] > 2 * unlike["topic"]


def test_text_vectors_are_the_indexs(demo_index):
    stored = demo_index.terms.of_entity(np.arange(len(demo_index)))
    assert stored.any()
    around = [EgoNetwork.of(demo_index, entity) for entity in range(len(stored))]
    alone = (reduce(EgoNetwork.without, {*one.inlinks, *one.outlinks}, one) for one in around)
    assert np.allclose([profile.text for profile in alone], stored, atol=1e-6)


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


def test_nearest_agrees_with_scoring_every_entity(make_index):
    # Titles share no word here: candidates come from links alone.
    index = make_index(links=[tuple(title.replace("_", "") for title in link) for link in LINKS])
    measure, everything = Neighbourhood(index), range(len(index))
    for entity in everything:
        scores = [(other, measure.score(entity, other)) for other in everything if other != entity]
        best = sorted((pair for pair in scores if pair[1]), key=lambda pair: -pair[1])
        assert measure.nearest(entity, 3) == best[:3]


def test_hubs_are_sampled_so_that_their_overlap_is_kept(make_index):
    ranges = {"A": range(6000), "B": range(1000, 7000), "C": range(7000, 12000)}
    index = make_index(links=[(f"P{page}", hub) for hub, pages in ranges.items() for page in pages])
    a, b = map(index.resolve, "AB")
    shared = Neighbourhood(index).evidence(a, b)[0] / EgoNetwork.of(index, a).specificity
    assert shared**2 == pytest.approx(5 / 6 - 1 / 2, abs=0.02)
