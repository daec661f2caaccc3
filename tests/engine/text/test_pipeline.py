import os
import subprocess
import sys
import weakref

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from kbengine.text import pieces, pipeline
from kbengine.text.lexemes import tag_named
from kbengine.text.pipeline import Pipeline
from kbengine.text.words import Tag, stem
from kbindex.errors import PipelineError
from kbindex.store.pipelines import locate

BLANK = Pipeline("blank:en")


def spelt(words):
    return [words.text[start:end] for start, end in zip(words.starts, words.ends, strict=True)]


def test_a_blank_pipeline_knows_stop_words_numbers_and_punctuation():
    (words,) = BLANK.tag(["The  12 Cows,\r\nrunning"])
    assert spelt(words) == ["The", "12", "Cows", ",", "running"]
    assert words.tags.tolist() == [Tag.UNKNOWN, Tag.NUMBER, Tag.UNKNOWN, Tag.PUNCTUATION, Tag.UNKNOWN]
    assert words.stop.tolist() == [True, False, False, False, False]
    assert words.stems == ["the", "12", "cow", ",", "run"]
    assert (words.tagged, words.language) == (False, "en")


def test_a_tagger_gives_parts_of_speech(tagger):
    (words,) = Pipeline(locate(tagger)).tag(["London has two very old bridges."])
    names = [Tag(tag).name for tag in words.tags]
    assert names == ["PROPER_NOUN", "VERB", "NUMBER", "ADVERB", "ADJECTIVE", "NOUN", "PUNCTUATION"]
    assert words.tagged


def test_sentences_end_at_stops_and_blank_lines_but_not_abbreviations():
    (words,) = BLANK.tag(['\n\nA title\r\n\r\nDr. Li said "go." "Why?!" (No\nreason.)'])
    sentences = [" ".join(np.array(spelt(words))[words.sentences == number]) for number in range(4)]
    assert sentences == ["A title", 'Dr. Li said " go . "', '" Why ? ! "', "( No reason . )"]


@given(st.lists(st.text(st.characters() | st.sampled_from("ab .\r\n\u0301\ud800😀")), max_size=3))
def test_words_are_the_text_without_its_white_space(texts):
    for text, words in zip(texts, BLANK.tag(texts), strict=True):
        assert "".join(spelt(words)) == "".join(text.split())
        assert len(words.stems) == len(words.tags) == len(words.sentences) == len(words)


def test_cutting_texts_into_pieces_and_batches_changes_nothing(monkeypatch):
    texts = ["One cow. Two more cows, and a calf.\n\nA title\n" * 9, "", "x"]
    whole = list(BLANK.tag(texts))
    monkeypatch.setattr(pieces, "PIECE_CHARACTERS", 30)
    monkeypatch.setattr(pipeline, "BATCH_CHARACTERS", 70)
    for cut, expected in zip(BLANK.tag(texts), whole, strict=True):
        for field in ("starts", "ends", "tags", "sentences"):
            assert np.array_equal(getattr(cut, field), getattr(expected, field))


def test_a_text_may_pass_spacys_limit_on_length():
    (words,) = BLANK.tag([("supercalifragilistic" * 5 + " ") * 11_000])
    assert (len(words), words.ends[-1]) == (11_000, 101 * 11_000 - 1)


def test_spacy_is_loaded_afresh_when_its_vocabulary_is_large(monkeypatch):
    loads, load = [], pipeline._load
    monkeypatch.setattr(pipeline, "_load", lambda source: loads.append(source) or load(source))
    monkeypatch.setattr(pipeline, "MOST_WORDS", 3)
    blank = Pipeline("blank:xx")
    assert [len(next(blank.tag([text]))) for text in ("a b", "c d", "e")] == [2, 2, 1]
    assert len(loads) == 2


def test_a_language_without_a_stemmer_is_only_lower_cased():
    assert stem("Häuser", "de") == "haus"
    assert stem("Häuser", "xx") == "häuser"


def test_a_broken_pipeline_gets_one_line(tmp_path):
    with pytest.raises(PipelineError, match=r"^[^\n]*cannot load this pipeline[^\n]*$"):
        list(Pipeline(tmp_path).tag(["text"]))


def test_tags_are_those_of_the_whole_pipeline(tagger):
    text = "Zorblat can't e-mail 3 McFlurgs at example.org, so she's frobnicating XJ-12s."
    (words,) = Pipeline(locate(tagger)).tag([text])
    assert words.tags.tolist() == [tag_named(token.tag_) for token in spacy.load(locate(tagger))(text)]


@pytest.mark.parametrize("unit", ["=", "😀", "*(!?", "\u0301\u0316", "'s", "a."])
def test_spacy_never_searches_a_long_row_without_spaces(unit, monkeypatch):
    nlp, searched = spacy.blank("xx"), []
    search = nlp.tokenizer.suffix_search
    nlp.tokenizer.suffix_search = lambda word: searched.append(len(word.strip())) or search(word)
    monkeypatch.setattr(pipeline, "_load", lambda source: nlp)
    (words,) = Pipeline("blank:xx").tag([f"Paris {unit * 1000} Rome"])
    assert (words.tokens[0], words.tokens[-1]) == ("Paris", "Rome")
    assert max(searched) <= 201


@given(st.lists(st.sampled_from(["a" * 70, "=" * 9, " ", ".", "\n", "東" * 90, "\ud800"]), max_size=30))
def test_pieces_keep_every_letter_in_its_place(parts):
    text = "".join(parts)
    joined = "".join(pieces.pieces_of(text))
    assert all(new == old for new, old in zip(joined, text, strict=True) if old.isalpha())


def test_a_stream_of_new_words_leaves_spacy_a_bounded_vocabulary(monkeypatch):
    loaded, load = [], pipeline._load
    monkeypatch.setattr(
        pipeline, "_load", lambda source: loaded.append(weakref.ref(nlp := load(source))) or nlp
    )
    blank = Pipeline("blank:xx")
    for text in range(50):
        next(blank.tag([" ".join(f"w{text}x{word}" for word in range(1000))]))
    assert sum(len(nlp().vocab) for nlp in loaded if nlp()) < 41_000


FORK = """
import os, signal, sys, threading, time
from kbengine import Engine

engine, text = Engine.open(sys.argv[1]), "Mad cow disease closed farms in Britain. " * 300
engine.keyphrases(text)
threading.Thread(target=lambda: [engine.keyphrases(text) for _ in iter(int, 1)], daemon=True).start()
for _ in range(8):
    time.sleep(0.01)
    if not (child := os.fork()):
        signal.alarm(60)
        os._exit(not engine.keyphrases("NASA sent a probe to Mars."))
    if os.waitpid(child, 0)[1]:
        os._exit(1)
os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_child_forked_while_another_thread_tags_can_query(demo_folder):
    subprocess.run([sys.executable, "-c", FORK, demo_folder], check=True)
