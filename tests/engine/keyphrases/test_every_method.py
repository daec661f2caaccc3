from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbengine import Engine, Failure, GraphSettings, extract_keyphrases, extract_keyphrases_many
from kbengine.linking import link
from kbengine.options.text import STANDALONE_METHODS
from kbengine.text.segmentation import as_read, segment
from kbindex.errors import QueryError

OF_ONE_TEXT = [method for method in STANDALONE_METHODS if method != "tfidf"]
PIECES = "Paris mad cows cow the de l’ d' été e\u0301 😀 \ud800 C++ 7 İ".split()  # noqa: SIM905
GAPS = [" ", " ", " ", "", "-", ". ", ", ", "\r\n", "\n\n", "\u00a0"]
WORDS = st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join)
TEXTS = st.lists(WORDS, max_size=30).map("".join)
TEXT = "Paris is the capital of France. The museums of Paris draw visitors from Germany."


@pytest.fixture(scope="module")
def engine(demo_index):
    return Engine(demo_index)


def check(text, found, top):
    assert len(found) <= top
    assert all(a.score >= b.score for a, b in pairwise(found))
    mended = segment(text).mended
    for phrase in found:
        wordings = [as_read(mended[start:end]) for start, end in phrase.offsets]
        assert wordings.count(phrase.text) == max(map(wordings.count, wordings))
        assert phrase.text.splitlines() == [phrase.text.strip()]
    assert all(a[1] <= b[0] for a, b in pairwise(sorted(span for phrase in found for span in phrase.offsets)))


@pytest.mark.parametrize("method", STANDALONE_METHODS)
@settings(max_examples=30)
@given(TEXTS, st.integers(1, 12))
def test_offsets_give_the_authors_wording(engine, method, text, top):
    check(text, engine.keyphrases(text, method=method, top=top), top)


@settings(max_examples=60)
@given(TEXTS, st.sampled_from(OF_ONE_TEXT))
def test_french_offsets_give_the_authors_wording(text, method):
    check(text, extract_keyphrases(text, method, pipeline="blank:fr"), 10)


@pytest.mark.parametrize("method", STANDALONE_METHODS)
def test_phrases_have_entities_and_feed_the_graph(engine, method):
    found = {phrase.text: phrase for phrase in engine.keyphrases(TEXT, method=method, top=10**30)}
    assert [linked.entity for linked in found["France"].entities] == ["France"]
    chosen = GraphSettings(keyphrases=method, preset="paper")
    nodes = engine.graph(TEXT, settings=chosen).nodes
    assert [node.text for node in nodes] == [
        phrase.text for phrase in engine.keyphrases(TEXT, method=method, top=5)
    ]
    assert engine.similarity(TEXT, TEXT, method="kgm", settings=chosen).score == pytest.approx(1)
    assert engine.keyphrases("", method=method) == engine.graph("", settings=chosen).nodes == ()


@pytest.mark.parametrize("method", OF_ONE_TEXT)
def test_an_index_adds_only_entities(engine, method):
    alone = extract_keyphrases(TEXT, method, pipeline="blank:en")
    assert [(phrase.text, phrase.score, phrase.offsets, phrase.entities) for phrase in alone] == [
        (phrase.text, phrase.score, phrase.offsets, ()) for phrase in engine.keyphrases(TEXT, method=method)
    ]


def test_tfidf_prefers_what_the_knowledge_base_finds_rare(engine):
    assert [phrase.text for phrase in engine.keyphrases("France, zorbs", method="tfidf")] == [
        "zorbs",
        "France",
    ]


def test_workers_need_no_index_and_failures_keep_their_places():
    texts = [f"{TEXT} w{number}x. " * 200 for number in range(6)]
    one, two = (
        list(extract_keyphrases_many([None, *texts], "tfidf", pipeline="blank:en", workers=workers))
        for workers in (1, 2)
    )
    assert one == two
    assert isinstance(one[0], Failure)
    assert [outcome.result[0].text for outcome in one[1:]] == [f"w{number}x" for number in range(6)]


@pytest.mark.parametrize(
    ("method", "message"), [("wikirank", "needs an index"), ("tfidf", "two or more"), ("rake", "choose from")]
)
def test_what_cannot_run_alone_says_why(method, message):
    with pytest.raises(QueryError, match=message):
        extract_keyphrases(TEXT, method, pipeline="blank:en")


def test_only_wikirank_runs_tagme_unasked(demo_folder):
    text = "Mad cow disease was found in cattle near Dresden, and officials closed the farms along the Elbe."
    with Engine.open(demo_folder) as engine:
        for method, linker in ("tfidf", "context"), ("salience", "context"), ("wikirank", "tagme"):
            with patch("kbengine.keyphrases.entities.link", wraps=link) as linking:
                assert any(phrase.entities for phrase in engine.keyphrases(text, method=method))
            assert {call.args[1] for call in linking.call_args_list} == {linker}
