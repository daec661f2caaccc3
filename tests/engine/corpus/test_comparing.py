"""Duplicates and the matrix."""

import csv
import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from support import SAMPLE, made_up_texts

from kbengine import Corpus, Engine, Record, read_documents
from kbengine.corpus.comparing import duplicates, heat_map, matrix, scoring
from kbindex.errors import QueryError

NEWS = [record.text for record in read_documents(SAMPLE / "texts.jsonl")]
TEXTS = [*NEWS, NEWS[0], "", NEWS[2].rpartition(" ")[0], NEWS[0], "Mars"]


def stored(index, folder, texts):
    corpus = Corpus(folder / "corpus", index)
    corpus.add(Record(*numbered) for numbered in enumerate(texts))
    return corpus


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(scoring, "TILE", 4)
    monkeypatch.setattr(matrix, "_ROWS_AT_ONCE", 25)


@pytest.fixture(scope="module")
def corpus(demo_index, tmp_path_factory):
    corpus = stored(demo_index, tmp_path_factory.mktemp("compared"), [*TEXTS, "Removed"])
    corpus.remove([len(TEXTS)])
    return corpus


@pytest.fixture(scope="module")
def expected(demo_index):
    engine = Engine(demo_index)
    return np.array([[engine.similarity(a, b).score for b in TEXTS] for a in TEXTS])


def test_the_square_holds_the_scores_of_similarity(corpus, expected, tmp_path):
    assert corpus.matrix(tmp_path / "m.npy").scores == expected.size
    np.testing.assert_allclose(np.load(tmp_path / "m.npy"), expected, rtol=1e-12)
    assert json.loads((tmp_path / "m.ids.json").read_text()) == list(range(len(TEXTS)))
    corpus.matrix(tmp_path / "two.npy", workers=2)
    assert (tmp_path / "two.npy").read_bytes() == (tmp_path / "m.npy").read_bytes()


@pytest.mark.parametrize(("name", "read"), [("m.CSV", pl.read_csv), ("m[1].parquet", pl.read_parquet)])
def test_tables_hold_each_pair_once_in_order(corpus, expected, tmp_path, name, read):
    corpus.matrix(tmp_path / name)
    table = read((tmp_path / name).read_bytes())
    assert table.select("a", "b").rows() == list(combinations(range(len(TEXTS)), 2))
    np.testing.assert_allclose(table["score"], expected[table["a"], table["b"]], rtol=1e-12)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("top", [1, 5, 99])
def test_the_nearest(corpus, expected, tmp_path, top):
    others = np.where(np.eye(len(TEXTS)), -1, expected.round(12))
    nearest = np.argsort(-others, kind="stable")[:, : min(top, len(TEXTS) - 1)]
    corpus.matrix(tmp_path / "m.npy", top=top)
    assert np.array_equal(np.load(tmp_path / "m.nearest.npy"), nearest)
    np.testing.assert_allclose(np.load(tmp_path / "m.npy"), np.take_along_axis(expected, nearest, 1))
    corpus.matrix(tmp_path / "m.csv", top=top)
    rows = pl.read_csv(tmp_path / "m.csv").select("a", "b").rows()
    assert rows == [(a, b) for a, row in enumerate(nearest) for b in row]


def test_ids_stay_text_in_a_spreadsheet_and_a_picture(demo_index, tmp_path):
    risky, plain = ["=1+1", "+1", "-a", "@a", "\ta", "\ra", " =a"], ['a,"b"\n', "é", "$\\frac$", "東京"]
    corpus = Corpus(tmp_path / "corpus", demo_index)
    corpus.add(Record(name, "Mars") for name in [*risky, *plain, "\udce9"])
    corpus.matrix(tmp_path / "m.csv", top=1, heat_map=tmp_path / "m.png")
    with (tmp_path / "m.csv").open(encoding="utf-8-sig", newline="") as file:
        found = [row["a"] for row in csv.DictReader(file)]
    assert found == [*(f"'{name}" for name in risky), *plain, "\\udce9"]
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_a_large_heat_map_shows_the_highest_of_each_block(corpus, expected, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(heat_map, "MOST_CELLS", 4)
    monkeypatch.setattr(heat_map.HeatMap, "draw", lambda self, path: (drawn.append(self.cells), path.touch()))
    corpus.matrix(heat_map=tmp_path / "m.png")
    np.testing.assert_allclose(drawn[0], np.pad(expected, (0, 1)).reshape(4, 3, 4, 3).max(axis=(1, 3)))


def test_an_interrupted_matrix_leaves_the_older_file(corpus, tmp_path):
    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    (tmp_path / "m.npy").write_text("older")
    with pytest.raises(KeyboardInterrupt):
        corpus.matrix(tmp_path / "m.npy", progress=interrupt)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("m.npy", "older")]


@pytest.mark.parametrize(
    ("name", "top", "limit", "fix"),
    [
        ("m.xlsx", None, None, "end it with .npy"),
        ("none/m.csv", None, None, "make it first"),
        ("m.csv", 0, None, "1 or more"),
        ("m.csv", None, (scoring, "MOST_DOCUMENTS", 10), "use `kbindex search`"),
        ("m.csv", 5, (matrix, "MOST_NEAREST", 35), "give `top=3` or less"),
        ("m.npy", None, (matrix, "free_space", lambda path: 900), "nearest with `top=`"),
    ],
)
def test_the_impossible_is_refused_before_scoring(corpus, tmp_path, monkeypatch, name, top, limit, fix):
    if limit:
        monkeypatch.setattr(*limit)
    with pytest.raises(QueryError, match=fix):
        corpus.matrix(tmp_path / name, top=top, progress=lambda *done: pytest.fail("it began"))
    assert not list(tmp_path.iterdir())


def members(groups):
    return [sorted([group.id, *(copy.id for copy in group.duplicates)]) for group in groups]


@pytest.mark.parametrize("few", [0, 500])
def test_duplicates_have_the_scores_of_similarity(corpus, expected, monkeypatch, few):
    monkeypatch.setattr(duplicates, "FEW", few)
    groups = corpus.duplicates()
    assert members(groups) == [[0, 6, 9], [2, 8]]
    for copy in (copy for group in groups for copy in group.duplicates):
        assert copy.score == pytest.approx(expected[copy.id, copy.like], rel=1e-12)
    assert members(corpus.duplicates(threshold=1)) == [[0, 6, 9]]


def test_a_low_threshold_needs_all_pairs(corpus, expected, monkeypatch):
    from scipy.sparse.csgraph import connected_components

    monkeypatch.setattr(duplicates, "FEW", 0)
    with pytest.raises(QueryError, match="`exact=True`"):
        corpus.duplicates(threshold=0.3)
    count, labels = connected_components(expected >= 0.3)
    components = [np.flatnonzero(labels == label).tolist() for label in range(count)]
    assert members(corpus.duplicates(threshold=0.3, exact=True)) == [ids for ids in components if ids[1:]]


def test_many_copies_cost_few_scores(demo_index, tmp_path, monkeypatch):
    texts, scored, scores = made_up_texts(200), [], scoring.Scorer.scores
    near = [" ".join(text.split()[2:]) for text in texts[:20]]
    corpus = stored(demo_index, tmp_path, [*texts, *near, *[NEWS[0]] * 600, *[""] * 50])
    monkeypatch.setattr(duplicates, "_ROUND", 0)
    monkeypatch.setattr(scoring.Scorer, "scores", lambda *both: scored.append(len(both[1])) or scores(*both))
    assert members(corpus.duplicates()) == [*([a, 200 + a] for a in range(20)), list(range(220, 820))]
    assert sum(scored) < 2 * 870


def test_an_empty_corpus(demo_index, tmp_path):
    corpus = stored(demo_index, tmp_path, [])
    assert corpus.duplicates() == ()
    with pytest.raises(QueryError, match="two documents"):
        corpus.matrix(tmp_path / "m.csv")


def test_another_report_of_the_same_event_is_no_duplicate(demo_index, tmp_path):
    story = "The Elbe flooded Dresden on Monday, and NASA sent a rocket to Mars from Florida."
    retold = "From Florida, NASA sent to Mars a rocket; on Monday Dresden the Elbe flooded."
    corpus = stored(demo_index, tmp_path, [story, retold, f"{story} More follows."])
    assert corpus.matrix()[0, 1] > 0.9
    assert members(corpus.duplicates(threshold=0.8)) == [[0, 2]]
    assert members(corpus.duplicates(threshold=0.79, exact=True)) == [[0, 1, 2]]
