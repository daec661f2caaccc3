import json
from itertools import pairwise

import pytest
from click.testing import CliRunner
from support import SAMPLE

import kbindex
from kbengine import Engine
from kbengine.interfaces.cli import main
from kbengine.queries import TOPICS
from kbengine.text.pipeline import Pipeline

TEXTS = [json.loads(line)["text"] for line in (SAMPLE / "texts.jsonl").read_text().splitlines()]
PUMPS = "A gear pump, a vane pump and a ball valve."
BROADER = {
    "gear pump": "rotary pumps",
    "vane pump": "rotary pumps",
    "rotary pumps": "machinery",
    "piston engine": "machinery",
    "ball valve": "fittings",
    "machinery": "goods",
    "fittings": "goods",
    "goods": None,
}


def labels(items):
    return [item.label for item in items]


@pytest.fixture(scope="module")
def thesaurus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thesaurus")
    lines = ["@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <https://example.org/> ."]
    for label, parent in BROADER.items():
        above = f"; skos:broader :{parent.replace(' ', '')}" if parent else ""
        lines.append(f':{label.replace(" ", "")} a skos:Concept ; skos:prefLabel "{label}"@en {above} .')
    (folder / "own.ttl").write_text("\n".join(lines))
    kbindex.build(folder / "own.ttl", folder / "kb", pipeline="blank:en")
    return Engine.open(folder / "kb")


def test_the_specific_wins_and_its_ancestors_are_redundant(thesaurus):
    (topic,) = thesaurus.topics("A gear pump and a vane pump.").topics
    assert (topic.label, topic.uri) == ("rotary pumps", "https://example.org/rotarypumps")
    assert [path.labels for path in topic.paths] == [
        (f"{kind} pump", topic.label) for kind in ("gear", "vane")
    ]


@pytest.mark.parametrize("text", ["", " \n", "the of and", "\ud800", "A gear pump, and one more gear pump."])
def test_fewer_than_two_terms_make_no_topic(thesaurus, text):
    assert thesaurus.topics(text).topics == ()


def test_keywords_weigh_by_their_mentions(thesaurus):
    keywords = thesaurus.topics(f"{PUMPS} The ball valve leaks, so change the ball valve.").keywords
    assert labels(keywords) == ["ball valve", "gear pump", "vane pump"]
    assert sum(keyword.score for keyword in keywords) == pytest.approx(1)


def test_levels_and_exclusions(thesaurus):
    assert thesaurus.topics(PUMPS).topics[0].label == "rotary pumps"
    assert thesaurus.topics(PUMPS, levels=3).topics[0].label == "goods"
    assert "rotary pumps" not in labels(thesaurus.topics(PUMPS, exclude=["rotary pumps"]).graph.nodes)


def test_a_group_lies_on_a_path_but_is_no_topic(thesaurus, monkeypatch):
    assignable = thesaurus.index.assignable.copy()
    assignable[thesaurus.index.resolve("rotary pumps")] = False
    monkeypatch.setitem(vars(thesaurus.index), "assignable", assignable)
    (topic,) = thesaurus.topics("A gear pump and a vane pump.").topics
    assert topic.paths[0].labels == ("gear pump", "rotary pumps", "machinery")


@pytest.mark.parametrize("folder", ["demo_folder", "encoded_folder"])
def test_every_path_is_in_the_graph(request, folder):
    engine = Engine.open(request.getfixturevalue(folder))
    results = [engine.topics(text) for text in TEXTS]
    assert any(found.topics for found in results)
    for text, found in zip(TEXTS, results, strict=True):
        graph = found.graph.to_networkx()
        assert engine.topics(text, skip=1, top=1).topics == found.topics[1:2]
        for topic in found.topics:
            assert len(topic.paths) > 1
            for path in topic.paths:
                assert (text[slice(*path.offsets[0])], path.uris[-1]) == (path.term, topic.uri)
                assert all(graph.has_edge(*edge) for edge in pairwise(path.uris))
        for sense in found.senses:
            assert sense.score + sum(rival.score for rival in sense.alternatives) == pytest.approx(1)


def test_link_probability_drops_doubtful_terms(demo_index):
    engine, text = Engine(demo_index), " ".join(TEXTS[:2])
    strict, lax = (engine.topics(text, top=50, link_probability=least).keywords for least in (1, 0))
    assert 5 <= len(strict) < len(lax)


def test_no_tagger_is_needed(thesaurus, monkeypatch):
    assert not TOPICS.task(thesaurus.index, TOPICS.options()).needs_words
    monkeypatch.delattr(Pipeline, "tag")
    assert thesaurus.topics(PUMPS).topics


def test_the_command(thesaurus):
    result = CliRunner().invoke(main, ["topics", "--index", str(thesaurus.index.folder), "--text", PUMPS])
    assert "gear pump; vane pump" in result.stdout


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (
            "Apple unveiled a new iPad with a sharper Retina display and a fingerprint sensor. The tablet "
            "runs iOS and will compete with Android devices from Samsung.",
            "IPad",
            "Biology",
        ),
        (
            "Farmers are putting pressure on the government to keep subsidies for maize. The ministry of "
            "agriculture says that payments for fertiliser and seed distort grain prices and exports.",
            "Agriculture",
            "Fluid dynamics",
        ),
    ],
)
def test_stray_senses_make_no_topic(sample_folder, text, right, wrong):
    found = " | ".join(labels(Engine.open(sample_folder).topics(text).topics))
    assert right in found
    assert wrong not in found
