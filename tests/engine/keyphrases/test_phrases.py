import pytest

from kbengine.keyphrases.phrases import find_phrases
from kbengine.text.pipeline import Pipeline
from kbindex.store.pipelines import locate

BLANK = Pipeline("blank:en")


def phrases_of(text, pipeline=BLANK):
    return find_phrases(next(pipeline.tag([text])))


def test_the_papers_pattern_keeps_hyphenated_words_whole(tagger):
    text = "The government built five-star hotels in a remote region, and prices rose by 5%."
    found = [phrase.text for phrase in phrases_of(text, Pipeline(locate(tagger)))]
    assert found == ["government", "five-star hotels", "remote region", "prices"]


def test_without_a_tagger_phrases_end_at_stop_words_punctuation_and_paragraphs():
    text = "State-of-the-art radar systems of the navy, cattle - sheep\n\nGoats"
    found = [phrase.text for phrase in phrases_of(text)]
    assert found == ["State-of-the-art radar systems", "navy", "cattle", "sheep", "Goats"]


def test_phrases_are_grouped_by_stems_under_their_commonest_wording():
    text = "😀 Mad Cow, mad cows, mad-cow and mad cows."
    (phrase,) = phrases_of(text)
    assert phrase.text == "mad cows"
    assert [text[start:end] for start, end in phrase.offsets] == [
        "Mad Cow",
        "mad cows",
        "mad-cow",
        "mad cows",
    ]


def test_a_list_without_punctuation_is_cut_up():
    assert [len(phrase.text.split()) for phrase in phrases_of("cow " * 20)] == [9, 2]


@pytest.mark.parametrize("text", ["", "-", "- -", "the", "\0 \ud800"])
def test_no_words_no_phrases(text):
    assert phrases_of(text) == []
