"""Texts are analysed end to end, and none of them may notice."""

from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import made_up_texts

from kbengine import Engine
from kbengine.documents import Failure, Record
from kbengine.linking.context import linker, passages
from kbengine.text.document import match_together

# Each reads otherwise if it runs into its neighbour, or shares its counts and capitals.
PIECES = [
    *("Dresden", "the Elbe", "in Germany", "Germany's", "dresden", "germany", "Otto Dresden", "Will", "will"),
    *("Mr.", "Inc.", "Bank of", "Acme", "May", "3.5", "2004", "(", ",", ".", "—", "'s", "1. ", "\n", "\n\n"),
    *("US", "THE US AND WHO ARE IN DRESDEN\n", "Rain Falls On The Elbe Again", "Regards,\n", "it will", ""),
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def engine(demo_index, tmp_path_factory):
    names = tmp_path_factory.mktemp("joined") / "names.csv"
    names.write_text("name\nWill\nUS\nWHO\n")
    return Engine.open(demo_index.folder, names=names)


def columns(arrays):
    return [getattr(arrays, field.name).tolist() for field in fields(arrays)]


@given(st.lists(texts, min_size=2, max_size=6))
def test_a_text_has_the_same_names_and_links_in_any_batch(engine, batch):
    documents = list(map(engine.document, batch))
    match_together(documents)
    for joined, alone in zip(documents, map(engine.document, batch), strict=True):
        assert joined.tokens.normalised() == alone.tokens.normalised()
        assert columns(joined.matches) == columns(alone.matches)
        assert columns(joined.terms) == columns(alone.terms)
    options = {"threshold": 0, "unknown": True}
    linked = [each.result for each in engine.link_many(batch, **options)]
    assert linked == [engine.link(text, **options) for text in batch]


def test_passages_and_sections_do_not_depend_on_the_texts_before(engine, monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE", 4)
    monkeypatch.setattr(passages, "SECTION", 3)
    batch = [text for words in (10, 200, 30) for text in made_up_texts(3, words=words)]
    linked = [each.result for each in engine.link_many(batch, threshold=0)]
    assert linked == [engine.link(text, threshold=0) for text in batch]
    assert max(map(len, linked)) > 2 * 4 * 3


def test_given_spans_may_share_a_batch_with_running_text(engine):
    text = "Dresden lies on the Elbe in Germany."
    records = [Record(0, text), Record(1, text, ((20, 24),)), Record(2, text)]
    running, spanned = engine.link(text), engine.link(text, spans=[(20, 24)])
    assert [each.result for each in engine.link_many(records)] == [running, spanned, running]
    assert [mention.entity for mention in spanned] == ["Elbe"]


def test_a_text_that_breaks_the_linker_fails_alone(engine, monkeypatch):
    find = linker.running_phrases

    def breaking(batch):
        if "odd" in batch.text:
            raise ValueError("odd")
        return find(batch)

    monkeypatch.setattr(linker, "running_phrases", breaking)
    outcomes = list(engine.link_many(["Dresden is large.", "An odd text.", "The Elbe is long."]))
    assert [isinstance(each, Failure) for each in outcomes] == [False, True, False]
