import pytest

from kbengine import Engine
from kbengine.documents.records import Failure, Record
from kbengine.options.similarity import METHODS

NEWS = "Astronauts flew a rocket to the Moon.", "The spacecraft orbits Mars, and its rockets are spent."

pytestmark = pytest.mark.parametrize("method", METHODS)


@pytest.fixture(scope="module")
def engine(demo_index):
    return Engine(demo_index)


@pytest.mark.parametrize("text", [*NEWS, "The zorbs of a quuxle.", "To be or not to be", "1 2 3", "?!"])
def test_any_text_scores_one_with_itself_and_the_explanation_adds_up(engine, method, text):
    result = engine.similarity(text, text, method=method)
    assert result.score == 1
    for items in (result.explanation.parts, result.explanation.matches):
        assert sum(item.contribution for item in items) == pytest.approx(1, abs=1e-9)
    first, second, third = engine.similarity_many([text, text, "Zzyx"], method=method)
    assert (first.result.score, second.result.score, third.result.score) == (1, 0, 0)


def test_only_what_the_method_cannot_see_is_put_down_to_the_same_text(engine, method):
    parts = engine.similarity(NEWS[0], NEWS[0], method=method).explanation.parts
    assert "same text" not in [part.name for part in parts]


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_text_scores_zero_even_with_itself(engine, method, blank):
    for other in blank, NEWS[0]:
        result = engine.similarity(blank, other, method=method)
        assert (result.score, result.explanation.matches) == (0, ())


def test_a_document_that_fails_leaves_the_other_pairs(engine, method):
    documents = [Record("a", NEWS[0]), Failure("b", "cannot be read"), Record("c", NEWS[1])]
    failure, pair = engine.similarity_many(documents, method=method)
    assert failure == documents[1]
    assert pair.result.score == engine.similarity(*NEWS, method=method).score
