import spacy
from hypothesis import given
from hypothesis import strategies as st

from kbengine.text.shortcuts import take_shortcuts

USUAL, QUICK = spacy.blank("en"), spacy.blank("en")
take_shortcuts(QUICK)
PARTS = ["cannot", "gonna", "US", "km", "Mb", "s", "S", "a", "é", "5", "n't", "'s", *"$.-(/:) "]


@given(st.lists(st.sampled_from(PARTS)).map("".join))
def test_tokens_are_spacys_own(text):
    assert [token.text for token in QUICK(text)] == [token.text for token in USUAL(text)]


def test_a_pipelines_own_affixes_are_kept():
    nlp = spacy.blank("en")
    nlp.tokenizer.suffix_search = spacy.util.compile_suffix_regex(["ish"]).search
    take_shortcuts(nlp)
    assert [token.text for token in nlp("greenish")] == ["green", "ish"]
