import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbengine.linking import link, lookup, mentions
from kbengine.options.text import LINKERS
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.errors import DocumentError, QueryError

BLANK = Pipeline("blank:en")
BSE = "Bovine_spongiform_encephalopathy"


def answers(index, text, linker, **options):
    document = Document(index, text, BLANK)
    return [(m.text, m.entity) for m in mentions(document, link(document, linker, **options))]


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(
        labels=[BSE, "Java", "Java_(language)", "Beef", "Farm", "Cattle"],
        links=[(page, to) for page in ("Farm", "Cattle") for to in (BSE, "Beef")] + [("Beef", "Java")],
        redirects=[("Mad_cow_disease", BSE)],
        anchors=[("Java_(language)", "Java", 9), (BSE, "mad cow disease", 5), ("Beef", "beef", 5)],
    )


def test_le_tagme_keeps_both_answers_and_merges_equal_ones(index):
    text = "Java, mad cow disease"
    assert answers(index, text, "lookup") == [("Java", "Java"), ("mad cow disease", BSE)]
    assert answers(index, text, "tagme") == [("Java", "Java_(language)"), ("mad cow disease", BSE)]
    both = [("Java", "Java_(language)"), ("Java", "Java"), ("mad cow disease", BSE)]
    assert answers(index, text, "le-tagme") == both


@pytest.mark.parametrize("linker", LINKERS)
def test_every_given_span_and_no_other_gets_an_answer(index, linker):
    text = "Java: mad cow disease, beefy zzz"
    spans = [(29, 32), (6, 21), (23, 27), (6, 13), (4, 6), (5, 6), (6, 21)]
    expected = [(": ", None), (" ", None), ("mad cow disease", BSE), ("mad cow", None), ("beef", "Beef")]
    assert answers(index, text, linker, spans=spans) == [*expected, ("zzz", None)]
    assert answers(index, text, linker, spans=[(6, 21)], threshold=1.1) == [("mad cow disease", None)]
    assert answers(index, text, linker, spans=[]) == []


@pytest.mark.parametrize("span", [(-1, 2), (2, 2), (0, 5)])
def test_a_span_outside_the_text_is_refused(demo_index, span):
    with pytest.raises(DocumentError, match="code points"):
        answers(demo_index, "beef", "tagme", spans=[span])


def test_an_unknown_linker_is_refused(demo_index):
    with pytest.raises(QueryError, match="lookup, tagme, le-tagme"):
        answers(demo_index, "beef", "spotlight")


@pytest.mark.parametrize("text", ["", " \r\n", "zzxq qqzx"])
def test_a_text_without_names_has_no_mentions(demo_index, text):
    assert lookup(Document(demo_index, text, BLANK)) == ()
    assert [answers(demo_index, text, linker) for linker in LINKERS] == [[]] * len(LINKERS)


noise = st.text(st.sampled_from("😀\u0301\u200d\r\n\ud800ßﬃİ.,q "), max_size=12)


@settings(max_examples=60)
@given(noise, noise)
def test_offsets_are_code_points_into_the_text_as_given(demo_index, before, after):
    title = demo_index.title(int(demo_index.indegree.argmax()))
    document = Document(demo_index, f"{before}; {title.replace('_', ' ')}; {after}", BLANK)
    expected = (len(before) + 2, len(before) + 2 + len(title), title)
    for found in (
        lookup(document),
        *(mentions(document, link(document, name, threshold=0)) for name in LINKERS),
    ):
        assert expected in [(mention.start, mention.end, mention.entity) for mention in found]
    scores = link(document, "le-tagme").scores
    assert ((scores >= 0) & (scores <= 1)).all()


def test_tagme_needs_no_spacy_and_relatedness_no_numba(demo_folder):
    script = """
import sys, kbindex
from kbengine.linking import Document, link
from kbengine.relatedness.milne_witten import milne_witten, nearest
from kbengine.text.pipeline import Pipeline
index = kbindex.Index.open(sys.argv[1])
milne_witten(index, 0, 1), nearest(index, 0, 3)
assert "numba" not in sys.modules
link(Document(index, index.title(0), Pipeline(index.pipeline)), "tagme")
assert "spacy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, demo_folder], check=True)
