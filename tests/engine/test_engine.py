import pytest

from kbengine import Engine, Failure, GraphSettings
from kbindex.errors import QueryError, StoreError

A, B = "The Elbe burst its banks in Dresden.", "Monsoon rain pushed the Yangtze to a record flood."


@pytest.fixture
def engine(demo_folder):
    with Engine.open(demo_folder) as engine:
        yield engine


@pytest.mark.parametrize("name", ["lookup", "link", "keyphrases", "graph"])
def test_the_streaming_form_equals_the_single_one(engine, name):
    first, missing, second = getattr(engine, f"{name}_many")([A, None, B])
    assert (first.id, second.id) == (0, 2)
    assert first.result == getattr(engine, name)(A) != second.result
    assert isinstance(missing, Failure)


def test_similarity_in_both_forms(engine):
    settings = GraphSettings(linker="le-tagme", background=engine.background([A, B]))
    single = engine.similarity(A, B, method="kgm", settings=settings)
    (pair,) = engine.similarity_many([A], against=[B], method="kgm", settings=settings, explain=True)
    assert pair.result == single
    assert 0 < single.score < 1


def test_a_wrong_argument_is_an_error_and_not_every_documents_failure(engine):
    with pytest.raises(QueryError, match="`linker=` cannot be"):
        list(engine.link_many([A], linker="nope"))
    with pytest.raises(QueryError, match="`measure=` cannot be"):
        engine.related("Elbe", "Dresden", measure="nope")
    with pytest.raises(TypeError, match="put it in a list"):
        engine.link_many(A)


def test_a_closed_engine_says_so(engine):
    engine.close()
    with pytest.raises(StoreError, match="closed"):
        engine.entity("Elbe")
