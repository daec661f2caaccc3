import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, Span

from kbengine import Engine
from kbindex import KbindexError

TEXT = "🚀 A NASA probe reached Mars on Friday. Engineers at the Jet Propulsion Laboratory cheered."


@pytest.fixture
def make_nlp(demo_folder):
    def make(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("kbindex", config={"index": str(demo_folder), **config})
        return nlp

    return make


def links(doc):
    return [(s.start_char, s.end_char, s.kb_id_, s.id_, s._.kb_score) for s in doc.spans["kbindex"]]


def results(doc):
    phrases = doc.spans["kbindex_keyphrases"]
    return links(doc), [span.text for span in phrases], list(phrases.attrs["scores"])


def test_spans_are_those_of_the_engine(make_nlp, demo_folder):
    doc, engine = make_nlp(top=3)(TEXT), Engine.open(demo_folder)
    mentions, phrases = engine.link(TEXT), engine.keyphrases(TEXT, top=3)
    assert "Mars" in [mention.entity for mention in mentions]
    assert results(doc) == (
        [(m.start, m.end, m.uri, m.entity, m.score) for m in mentions],
        [phrase.text for phrase in phrases],
        [phrase.score for phrase in phrases],
    )
    assert doc.spans["kbindex"].attrs["scores"] == [mention.score for mention in mentions]


@pytest.mark.parametrize("text", ["", " \n", "zzxq"])
@pytest.mark.parametrize("ents", ["keep", "link", "replace"])
def test_a_text_without_entities(make_nlp, text, ents):
    assert links(make_nlp(ents=ents)(text)) == []


def test_the_docs_own_tags_are_used(make_nlp):
    nlp, words = make_nlp(method="textrank"), ["zorp", "and", "blick"]
    for tags, noun in ((["NN", "CC", "VB"], "zorp"), (["VB", "CC", "NN"], "blick")):
        assert results(nlp(Doc(nlp.vocab, words, tags=tags)))[1] == [noun]
    assert results(nlp(Doc(nlp.vocab, words, pos=["VERB", "CCONJ", "NOUN"])))[1] == ["blick"]


def test_a_link_inside_a_token_takes_the_token(make_nlp):
    nlp = make_nlp(top=0)
    doc = nlp(Doc(nlp.vocab, ["A", "(NASA)", "probe"]))
    assert ("(NASA)", "NASA") in [(span.text, span.id_) for span in doc.spans["kbindex"]]
    assert "kbindex_keyphrases" not in doc.spans


def test_ents_change_only_on_request(make_nlp):
    def ents(mode):
        nlp = make_nlp(ents=mode)
        doc = nlp.make_doc(TEXT)
        doc.ents = [Span(doc, 5, 6, "LOC")]
        return [(ent.text, ent.label_, ent.kb_id_) for ent in nlp(doc).ents]

    assert ents("keep") == [("Mars", "LOC", "")]
    assert ents("link") == [("Mars", "LOC", "http://dbpedia.org/resource/Mars")]
    replaced = {text: label for text, label, _ in ents("replace")}
    assert "NASA" in replaced
    assert replaced["Mars"] != "LOC"


def test_dates_and_numbers_are_not_linked(make_nlp):
    nlp = make_nlp(ents="link")
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 5, 6, "DATE")]
    assert [ent.kb_id_ for ent in nlp(doc).ents] == [""]


def test_results_survive_bytes_disk_and_other_processes(make_nlp, tmp_path):
    nlp = make_nlp(top=2)
    doc = nlp(TEXT)
    expected = results(doc)
    assert results(Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes())) == expected
    nlp.to_disk(tmp_path)
    assert results(spacy.load(tmp_path)(TEXT)) == expected
    spawned = pickle.loads(pickle.dumps(nlp.get_pipe("kbindex")))
    assert results(spawned(nlp.make_doc(TEXT))) == expected
    assert [results(doc) for doc in nlp.pipe([TEXT] * 4, n_process=2, batch_size=1)] == [expected] * 4


@pytest.mark.parametrize("setting", ["index", "linker", "method", "ents"])
def test_a_bad_setting_fails_at_once(make_nlp, setting):
    with pytest.raises(KbindexError, match="nonsense"):
        make_nlp(**{setting: "nonsense"})


def test_spacy_finds_the_factory_and_loads_nothing_else_of_ours():
    code = (
        "import sys, spacy; assert spacy.blank('en').has_factory('kbindex');"
        "print(*sorted(name for name in sys.modules if name.startswith(('kb', 'numba'))))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    light = ("kbengine.interfaces", "kbengine.options", "kbindex.errors")
    assert [name for name in loaded.stdout.split() if not name.startswith(light)] == ["kbengine", "kbindex"]
    assert "kbengine.interfaces.spacy.component" not in loaded.stdout


def test_a_batch_gives_what_each_text_does_alone(make_nlp):
    nlp, texts = make_nlp(top=3), [TEXT, "", "The Jet Propulsion", "Laboratory is not on Mars."] * 2
    assert [results(doc) for doc in nlp.pipe(texts, batch_size=5)] == [results(nlp(text)) for text in texts]


def test_a_faulty_text_costs_its_batch_nothing(make_nlp, monkeypatch):
    nlp, texts, faults = make_nlp(), ["Mars", TEXT, "NASA"], []
    monkeypatch.setattr("kbengine.interfaces.spacy.component.MAX_CHARACTERS", 10)
    with pytest.raises(KbindexError):
        list(nlp.pipe(texts))
    nlp.set_error_handler(lambda name, component, docs, error: faults.extend(docs))
    assert [doc.text for doc in nlp.pipe(texts)] == ["Mars", "NASA"]
    assert [doc.text for doc in faults] == [TEXT]


def test_an_error_handler_from_before_the_component_counts(demo_folder, monkeypatch):
    nlp = spacy.blank("en")
    nlp.set_error_handler(spacy.util.ignore_error)
    nlp.add_pipe("kbindex", config={"index": str(demo_folder)})
    monkeypatch.setattr("kbengine.interfaces.spacy.component.MAX_CHARACTERS", 10)
    assert [doc.text for doc in nlp.pipe(["Mars", TEXT])] == ["Mars"]
