import math
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbengine import Engine
from kbengine.similarity import esa
from kbindex.errors import QueryError

ABSTRACTS = {
    "Cat": "cat purr milk milk pet",
    "Dog": "dog bark pet bone",
    "Cow": "cow milk grass",
    "Sun": "sun star light",
    "Moon": "moon light night",
}
WORDS = sorted({*" ".join(ABSTRACTS.values()).split(), "unheard"})
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
NEWS = "Astronauts flew a rocket to the Moon.", "The spacecraft orbits Mars, and its rockets are spent."


@pytest.fixture(scope="module")
def engine(make_index):
    return Engine(make_index(links=[(title, "Hub") for title in ABSTRACTS], abstracts=ABSTRACTS.items()))


def unit(vector):
    return {key: weight / math.hypot(*vector.values()) for key, weight in vector.items() if weight}


def dot(a, b):
    return sum(weight * b.get(key, 0) for key, weight in a.items())


def tf_idf(text):
    df = Counter(word for abstract in ABSTRACTS.values() for word in set(abstract.split()))
    return unit({w: (1 + math.log(n)) * math.log(6 / (df[w] + 1)) for w, n in Counter(text.split()).items()})


def plain_concepts(text):
    return unit({title: dot(tf_idf(text), tf_idf(abstract)) for title, abstract in ABSTRACTS.items()})


def assert_adds_up(result):
    for items in (result.explanation.parts, result.explanation.matches):
        assert sum(item.contribution for item in items) == pytest.approx(result.score, abs=1e-9)
    for part in result.explanation.parts:
        added = sum(match.contribution for match in result.explanation.matches if match.part == part.name)
        assert added == pytest.approx(part.contribution, abs=1e-9)
    contributions = [match.contribution for match in result.explanation.matches]
    assert contributions == sorted(contributions, reverse=True)


@settings(max_examples=60)
@given(TEXTS, TEXTS)
def test_scores_equal_plain_python_and_are_symmetric_and_explained(engine, a, b):
    result = engine.similarity(a, b, method="esa")
    expected = 1 if a == b != "" else dot(plain_concepts(a), plain_concepts(b))
    assert result.score == pytest.approx(expected, abs=1e-6)
    assert 0 <= result.score == engine.similarity(b, a, method="esa").score <= 1
    assert_adds_up(result)


def test_a_match_names_the_words_and_the_concept(engine):
    a, b = "😀 The pet Barks, barking at night", "Bones of the sun"
    first, *_ = engine.similarity(a, b, method="esa").explanation.matches
    assert (first.a, first.b, first.via) == ("Barks", "Bones", "concept Dog")
    assert [a[start:end] for start, end in first.a_offsets] == ["Barks", "barking"]
    assert first.b_offsets == ((0, 5),)


def test_only_the_strongest_concepts_count(engine, monkeypatch):
    monkeypatch.setattr(esa, "MOST_CONCEPTS", 1)
    assert engine.similarity("dog bone star", "sun", method="esa").score == 0


def test_the_papers_combination_is_the_mean(demo_index):
    engine = Engine(demo_index)
    kgm, alone, both = (engine.similarity(*NEWS, method=method) for method in ("kgm", "esa", "kgm+esa"))
    assert kgm.score > 0 < alone.score
    assert both.score == pytest.approx((kgm.score + alone.score) / 2)
    assert_adds_up(both)


@pytest.mark.parametrize("method", ["esa", "kgm+esa"])
def test_many_at_once_score_as_one_by_one(demo_index, method):
    engine, texts = Engine(demo_index), [*NEWS, "", "The Sun is a star."]
    pairs = list(engine.similarity_many(texts, method=method))
    assert len(pairs) == 6
    for pair in pairs:
        assert pair.result.score == engine.similarity(texts[pair.a], texts[pair.b], method=method).score


def test_an_index_without_texts_names_the_missing_dump(make_index, engine):
    bare = Engine(make_index(links=[("A", "B")]))
    for method in "esa", "kgm+esa":
        with pytest.raises(QueryError, match="long_abstracts"):
            bare.similarity("a", "b", method=method)
    supported = [[f.supported for f in e.info().features if "ESA" in f.name] for e in (bare, engine)]
    assert supported == [[False], [True]]


def test_spacy_is_not_loaded(demo_folder):
    code = (
        "import sys, kbengine; engine = kbengine.Engine.open(sys.argv[1]);"
        "(pair,) = engine.similarity_many(['Moon', 'Moons'], method='esa', explain=True);"
        "assert pair.result.score > 0.99 and 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, demo_folder], check=True)
