import numpy as np
import pytest
from support import SAMPLE

from kbindex.names.flags import Origin, Shape
from kbindex.names.tokens import normalise


def senses_of(index, name):
    senses = index.names.senses(np.array([index.names.find(name)]))
    rows = zip(senses.entities, senses.links.tolist(), senses.origins, strict=True)
    return [(index.title(entity), links, Origin(int(origin))) for entity, links, origin in rows]


def probability(index, name, shape):
    return index.names.link_probability(np.array([index.names.find(name)]), np.array([shape]))[0]


def test_a_name_has_its_senses_with_counts_by_capitalisation(make_index):
    index = make_index(
        links=[("Apple", "Apple_Inc."), ("Apple", "Apple_(band)")],
        redirects=[("AAPL", "Apple_Inc."), ("Apples_(many)", "Apple_(disambiguation)")],
        disambiguations=[("Apple_(disambiguation)", "AAPL")],
        anchors=[("Apple", "apple", 5), ("Apple", "Apple", 1), ("AAPL", "<b>Apple</b>", 9)],
    )
    assert senses_of(index, "APPLE") == [
        ("Apple_Inc.", [0, 9, 0, 0], Origin.ANCHOR | Origin.DISAMBIGUATION),
        ("Apple", [5, 1, 0, 0], Origin.ANCHOR | Origin.TITLE),
        ("Apple_(band)", [0, 0, 0, 0], Origin.QUALIFIED),
    ]
    assert senses_of(index, "apples") == [("Apple_Inc.", [0, 0, 0, 0], Origin.DISAMBIGUATION)]


def test_link_probability_follows_the_texts_and_their_case(make_index):
    pages = [f"Page_{n}" for n in range(20)]
    index = make_index(
        links=[(page, "Food") for page in pages] + [(page, "Turkey") for page in pages[:8]],
        anchors=[("Turkey", "Turkey", 8)],
        abstracts=[
            (page, "Visit Turkey. Turkey!" if n < 10 else "Roast turkey.") for n, page in enumerate(pages)
        ],
    )
    assert probability(index, "turkey", Shape.INITIAL) == pytest.approx(0.7, abs=0.03)  # 8 of 10, smoothed
    assert probability(index, "turkey", Shape.LOWER) < 0.05


def test_name_frequencies_equal_a_plain_count(demo_index):
    lines = (SAMPLE / "long_abstracts_en.ttl").read_text(encoding="utf-8").split("\n")
    texts = [f" {normalise(line.split('> ', 2)[2][1:-6])} " for line in lines if line.startswith("<")]
    for title in demo_index.titles:
        name = demo_index.names.find(title)
        assert demo_index.names.frequency(name) == sum(f" {normalise(title)} " in text for text in texts), (
            title
        )
