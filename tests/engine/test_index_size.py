"""The same content gives the same features, however many pages repeat it."""

import json
from shutil import copytree

import numpy as np
import pytest
from support import SAMPLE

import kbindex
from kbengine import Engine
from kbengine.linking.context.passages import sections
from kbengine.linking.context.rewording import running_phrases
from kbindex.ingest import terms
from kbindex.names.flags import Shape
from kbindex.names.terms import rarity_of
from kbindex.names.tokens import tokenise
from kbindex.util import scale

TIMES = 20
TEXTS = [json.loads(line)["text"] for line in (SAMPLE / "texts.jsonl").read_text("utf-8").splitlines()]


def grown(folder):
    """The demo's dumps, with each page repeated under new titles."""
    copytree(SAMPLE, folder)
    for name in "page_links", "long_abstracts", "anchor_text":
        path = folder / f"{name}_en.ttl"
        lines = path.read_bytes().splitlines(keepends=True)
        # An anchor's subject is the link's target, so those lines just repeat.
        marks = [b"" if name == "anchor_text" or not n else b"_zq%d" % n for n in range(TIMES)]
        path.write_bytes(b"".join(line.replace(b">", mark + b">", 1) for mark in marks for line in lines))
    return folder


@pytest.fixture(scope="module")
def engines(tmp_path_factory, demo_index):
    """The demo, and the demo grown, with the demo's size standing in for the reference size."""
    folder = tmp_path_factory.mktemp("grown")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scale, "REFERENCE_PAGES", demo_index.linking_pages)
        patch.setattr(terms, "MOST_CONCEPTS", demo_index.terms.texts)
        kbindex.build(grown(folder / "dumps"), folder / "kb", partial=True, pipeline="blank:en")
        small, large = Engine.open(demo_index.folder), Engine.open(folder / "kb")
    with small, large:
        assert large.index.growth == TIMES
        yield small, large


def coherence(engine, text):
    """The feature of shared inlinks, by title."""
    document = engine.document(text)
    return {
        engine.index.title(entity): float(value)
        for section in sections(document.batch, running_phrases(document.batch))
        for entity, value in zip(
            section.candidates.entities, section.candidates.features["most_shared_inlinks"], strict=True
        )
    }


def test_coherence_stays(engines):
    small, large = (coherence(engine, " ".join(TEXTS[:2])) for engine in engines)
    both = sorted(small.keys() & large.keys())
    assert sum(small[title] for title in both) > 1
    assert [large[title] for title in both] == pytest.approx([small[title] for title in both], abs=0.1)


def test_a_small_entitys_overlap_with_a_hub_is_seen(make_index):
    links = [(f"{n}", "Germany") for n in range(5000)]
    links += [(f"Street_{n}", title) for n in range(48) for title in ("Dresden", "Germany")]
    links += [(f"Road_{n}", "Lyon") for n in range(48)]
    with Engine.open(make_index(links=links).folder) as engine:
        found = coherence(engine, "They saw Dresden, then Lyon, then Germany.")
    assert found["Dresden"] > 0.1
    assert found["Lyon"] == 0


def test_link_probability_stays(make_index, monkeypatch):
    monkeypatch.setattr(scale, "REFERENCE_PAGES", 3)

    def probabilities(times):
        pages = [f"{kind}{n}" for kind in "ABC" for n in range(times)]
        index = make_index(
            links=[(page, "Elbe" if page[0] == "A" else "Saxony") for page in pages],
            anchors=[("Elbe", "Elbe", times), ("Saxony", "Saxony", 2 * times)],
            abstracts=[(page, "It is on the Elbe in Saxony.") for page in pages],
        )
        names = np.array([index.names.find("Elbe"), index.names.find("Saxony")])
        return index.names.link_probability(names, np.full(2, Shape.INITIAL))

    small = probabilities(1)
    assert 1 / 3 < small[0] < small[1] < 2 / 3  # smoothed
    assert probabilities(TIMES) == pytest.approx(small, abs=0.001)


def test_rarity_follows_the_share_of_texts():
    texts = scale.REFERENCE_TEXTS
    for count in 1, 30, texts:
        assert rarity_of(100 * count, 100 * texts) == pytest.approx(rarity_of(count, texts))


def test_the_mean_similarity_stays(engines):
    small, large = (
        np.mean([engine.similarity(a, b).score for n, a in enumerate(TEXTS) for b in TEXTS[:n]])
        for engine in engines
    )
    assert large == pytest.approx(small, rel=0.08)


def test_postings_lead_to_the_most_linked_texts_or_else_to_one_other(make_index, monkeypatch):
    monkeypatch.setattr(terms, "MOST_CONCEPTS", 2)
    abstracts = [("A", "river heron reed"), ("B", "heron"), ("C", "river"), ("D", "river bank")]
    index = make_index(links=[("A", "C"), ("A", "D")], abstracts=abstracts)
    for word, titles in ("river", ["C", "D"]), ("heron", ["B"]):
        (term,) = index.terms.of_tokens(tokenise(word)).ids
        assert list(map(index.title, index.terms.postings[term])) == titles
