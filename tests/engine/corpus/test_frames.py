"""Mappings and data frames, wherever several documents are taken."""

import pandas as pd
import polars as pl
import pytest

from kbengine import Engine, Failure
from kbengine.documents import texts
from kbindex.errors import DocumentError

TEXTS = ["Mars is red.", "The Elbe is long."]
COLUMNS = {"id": ["a", "b"], "year": [1, 2], "text": TEXTS}


@pytest.fixture
def engine(demo_index):
    return Engine(demo_index)


@pytest.mark.parametrize(
    "documents",
    [
        dict(zip("ab", TEXTS, strict=True)),
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).rename(columns=str.upper).set_index("ID"),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pd.DataFrame(COLUMNS).set_index("id").to_dict("index"),
        pd.Series(TEXTS, ["a", "b"]),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
    ],
    ids=range(9),
)
def test_with_ids(engine, tmp_path, documents):
    found = [(each.id, each.result) for each in engine.link_many(documents)]
    assert found == [("a", engine.link(TEXTS[0])), ("b", engine.link(TEXTS[1]))]
    corpus = engine.corpus(tmp_path)
    corpus.add(documents)
    assert [record.text for record in corpus.show_many(["a", "b"])] == TEXTS


@pytest.mark.parametrize(
    "make",
    [
        pd.Series,
        pl.Series,
        lambda cells: pd.DataFrame({"body": cells}),
        lambda cells: pl.DataFrame({"text": cells}),
    ],
)
def test_row_numbers_replace_nothing(engine, tmp_path, make):
    corpus = engine.corpus(tmp_path)
    for text in TEXTS:
        corpus.add(make([text]))
    assert [record.text for record in corpus.show_many(corpus.ids())] == TEXTS


def test_a_filtered_frame_keeps_its_labels_and_a_missing_text_fails_alone(engine):
    frame = pd.DataFrame({"text": ["skipped", None, "Mars"], "year": [1, 2, 3]})
    found = [(each.id, isinstance(each, Failure)) for each in engine.link_many(frame[frame.year > 1])]
    assert found == [(1, True), (2, False)]


def test_a_single_row(engine):
    assert [each.id for each in engine.link_many({"id": 7, "text": "Mars"})] == [7]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_frame_with_no_column_of_texts_is_refused(engine, make):
    with pytest.raises(DocumentError, match=r"no column is named 'text' among \['title', 'body'\]"):
        engine.link_many(make({"title": TEXTS, "body": TEXTS}))


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame])
def test_pairs(make):
    assert list(texts.as_pairs(make({"b": ["Elbe"], "score": [1], "a": ["Mars"]}))) == [("Mars", "Elbe")]
    assert list(texts.as_pairs({"Mars": "Elbe"})) == [("Mars", "Elbe")]
