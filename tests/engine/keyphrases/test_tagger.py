import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbengine.documents import read_documents
from kbengine.interfaces.sample import sample_folder
from kbengine.keyphrases import keyphrases, needs_pipeline
from kbengine.keyphrases.salience import tagger as small
from kbengine.keyphrases.salience.tokeniser import split_words
from kbengine.text.document import Document
from kbengine.text.joined import JoinedTexts
from kbengine.text.pipeline import Pipeline
from kbengine.text.words import Tag
from kbindex import Index

PROSE = " ".join(record.text for record in read_documents(sample_folder() / "texts.jsonl"))


def words_of(text):
    return small.tag_texts(JoinedTexts(None, [text]))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Dr. J. O'Brien doesn't like the U.S. much.", "Dr. J. O'Brien does n't like the U.S. much ."),
        ("AT&T's well-known F-16 costs $12,500.50!", "AT&T 's well - known F-16 costs $ 12,500.50 !"),
        (
            "See Amazon.com--and/or wait...It ended.Then",
            "See Amazon.com -- and / or wait ... It ended . Then",
        ),
        ("a cafe\u0301 (नमस्ते)", "a cafe\u0301 ( नमस्ते )"),
    ],
)
def test_words_are_split_as_spacy_splits_them(text, tokens):
    assert split_words(text)[0] == tokens.split()


@given(st.text("aAn't.-1, \n_é\u0301😀"))
def test_tokens_cover_all_but_white_space(text):
    tokens, starts, ends = split_words(text)
    assert tokens == [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert "".join(tokens) == "".join(text.split())


def test_context_decides_a_tag_and_unknown_words_get_one():
    words = words_of("They plan to zorbify the plan with glimmous quorbs from Velmora.")
    tags = [tag for tag in words.tags if tag < Tag.ADVERB]
    assert tags == [Tag.VERB, Tag.VERB, Tag.NOUN, Tag.ADJECTIVE, Tag.NOUN, Tag.PROPER_NOUN]


def test_it_mostly_agrees_with_its_teacher(tagged_folder):
    own, taught = words_of(PROSE), next(Pipeline(Index.open(tagged_folder).pipeline).tag([PROSE]))
    rows = [set(zip(each.starts, each.ends, each.tags, each.stop, strict=True)) for each in (own, taught)]
    assert len(rows[0] & rows[1]) > 0.94 * len(taught)


def test_quantities_and_unspaced_sentences_are_no_nouns():
    words = words_of(
        "The 1.5bn fraud was called 東京は首都です。とても大きい都市で人がたくさんいます in Tokyo."
    )
    nouns = [word for word, tag in zip(words.tokens, words.tags, strict=True) if tag <= Tag.ADJECTIVE]
    assert nouns == ["fraud", "Tokyo"]


def test_tags_do_not_depend_on_where_a_block_ends(monkeypatch):
    whole = words_of(PROSE).tags
    monkeypatch.setattr(small, "_BLOCK", 5)
    assert np.array_equal(words_of(PROSE).tags, whole)


def test_it_stands_in_only_for_its_teacher_and_the_default_method(tagged_folder, demo_index):
    index = Index.open(tagged_folder)
    assert not needs_pipeline(index, "salience")
    assert needs_pipeline(index, "singlerank")
    assert needs_pipeline(demo_index, "salience")


def test_a_documents_own_tags_can_be_kept(tagged_folder):
    document = Document(Index.open(tagged_folder), "Farmers grow rice.", Pipeline("blank:en"))
    document.words.tags[:] = Tag.NUMBER
    assert keyphrases(document, "salience", 10, None, as_tagged=True) == ()
    assert {phrase.text for phrase in keyphrases(document, "salience", 10, None)} == {"Farmers", "rice"}


def test_default_keyphrases_do_not_import_spacy(tagged_folder):
    program = (
        "import sys, kbengine; engine = kbengine.Engine.open(sys.argv[1]);"
        "(found,) = engine.keyphrases_many(['Farmers grow rice.']);"
        "assert len(found.result) == 2 and 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, tagged_folder], check=True)


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("The rescue effort fails.", Tag.VERB),
        ("It rained. This school project counts.", Tag.VERB),
        ("The team won gold medals.", Tag.NOUN),
        ("Two gold medals.", Tag.NOUN),
    ],
)
def test_a_sentence_of_nouns_ends_in_its_verb(text, tag):
    assert words_of(text).tags[-2] == tag
