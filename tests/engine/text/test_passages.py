from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from kbengine.text.passages import PASSAGE_CHARACTERS, passages_of
from kbengine.text.segmentation import segment

PARTS = [
    "The river rose overnight and the town was cleared. ",
    "word " * 200,
    "x" * 900,
    "\n\n",
    "東京。" * 50,
]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_passages_hold_the_whole_text_once_and_are_bounded(text):
    passages = passages_of(segment(text))
    assert "".join("".join(text[start:end] for start, end in passages).split()) == "".join(text.split())
    assert all(a[1] <= b[0] for a, b in pairwise(passages))
    assert all(end - start < 4 * PASSAGE_CHARACTERS for start, end in passages)


def test_a_short_text_is_one_passage():
    assert passages_of(segment(" It rained. It stopped. ")) == [(1, 23)]
