"""Search by meaning, best passages, accents, and what is no hit."""

import numpy as np
import pytest

from kbengine import Engine, Record
from kbengine.corpus.search import segments, signs
from kbengine.text.document import Document
from kbengine.text.pipeline import Pipeline
from kbindex.util.arrays import Ragged

FILLER = "The telescope took pictures of distant stars and galaxies for many years. " * 12
NEWS = [
    Record("clinic", "Doctor buy car"),
    Record("long", f"{FILLER}Then a flood covered the streets of Dresden. {FILLER}", pages=(0, 300, 1500)),
    Record("talks", "The minister called the plan a recipe for ruin, and the parliament voted against it."),
    Record("empty", ""),
]


@pytest.fixture(scope="module", params=["demo_folder", "encoded_folder"])
def news(request, tmp_path_factory):
    corpus = Engine.open(request.getfixturevalue(request.param)).corpus(tmp_path_factory.mktemp("news"))
    corpus.add(NEWS)
    return corpus


def test_a_hit_has_its_best_passage_and_page(news):
    passage = news.search("flood in Dresden")[0].passage
    assert "flood covered" in passage.text
    assert NEWS[1].text[passage.start : passage.end] == passage.text
    assert passage.page == 2
    assert len(passage.text) < 600
    assert news.search("minister")[0].passage.page is None


def test_a_stray_word_makes_no_hit(news):
    assert news.search("chocolate cake recipe") == ()
    assert [hit.id for hit in news.search("recipe")] == ["talks"]


def test_a_paraphrase_is_found_and_explained(encoded_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "POSTINGS_AT_ONCE", 5)
    corpus = Engine.open(encoded_folder).corpus(tmp_path)
    corpus.add(NEWS)
    (hit,) = corpus.search("physician purchase automobile", explain=True)
    assert hit.id == "clinic"
    assert sum(match.contribution for match in hit.explanation.matches) == pytest.approx(hit.score)


def test_vectors_are_stored_whole_and_erased(encoded_folder, tmp_path):
    corpus = Engine.open(encoded_folder).corpus(tmp_path)
    corpus.add(NEWS)
    vectors = Document(corpus.index, NEWS[1].text, Pipeline(corpus.index.pipeline)).passage_vectors
    with corpus._reading() as snapshot:
        assert np.array_equal(snapshot.analysis(2).profile.features["passages"], vectors)

    def traces():
        stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        return vectors[0].tobytes() in stored, signs.signs_of(vectors).tobytes() in stored

    assert traces() == (True, True)
    corpus.remove(["long"])
    assert traces() == (False, False)
    assert corpus.search("physician purchase automobile")[0].id == "clinic"


@pytest.mark.parametrize(
    ("accented", "plain"), [("économie", "economie"), ("Łódź", "Lodz"), ("οικονομία", "οικονομια")]
)
def test_accents_do_not_matter(demo_folder, tmp_path, accented, plain):
    corpus = Engine.open(demo_folder).corpus(tmp_path)
    corpus.add([Record(1, f"{FILLER}On {accented} today."), Record(2, f"Of {plain} then."), NEWS[0]])
    for query in accented, plain:
        hits = {hit.id: hit for hit in corpus.search(query, explain=True)}
        assert set(list(hits)[:2]) == {1, 2}
        assert accented in hits[1].passage.text
        assert (query, accented) in {(match.a, match.b) for match in hits[1].explanation.matches}


@pytest.mark.parametrize("dimensions", [10, 64, 384])
def test_the_scan_weighs_the_signs_of_the_nearest_passage(dimensions):
    query, *vectors = np.random.default_rng(0).normal(size=(7, dimensions))
    words, scores = signs.signs_of(np.array(vectors)), np.zeros(4)
    stored = Ragged(np.array([0, 1, 1, 6]) * words.shape[1], words.ravel())
    sizes = np.sort(np.abs(query))
    weights = (
        1
        + 2 * (np.abs(query) >= sizes[-(dimensions // 2)])
        + 3 * (np.abs(query) >= sizes[-(dimensions // 6)])
    )
    gains = np.arange(len(signs.estimated_cosines(dimensions)), dtype=float)
    signs.add_nearness(stored, np.arange(1, 4, dtype=np.uint32), query, gains, scores)
    differing = ((np.array(vectors) > 0) != (query > 0)) @ weights
    assert scores.tolist() == [0, differing[0], weights.sum(), differing[1:].min()]


@pytest.mark.parametrize("cosine", [0, 0.3, 0.8, 1])
def test_the_scan_estimates_cosines_without_bias(cosine):
    query, *noise = np.random.default_rng(0).normal(size=(501, 384))
    words, scores = signs.signs_of(cosine * query + np.sqrt(1 - cosine**2) * np.array(noise)), np.zeros(500)
    stored = Ragged(np.arange(501) * words.shape[1], words.ravel())
    signs.add_nearness(stored, np.arange(500, dtype=np.uint32), query, signs.estimated_cosines(384), scores)
    assert scores.mean() == pytest.approx(cosine, abs=0.025)
    assert scores.std() < 0.072  # unweighted signs give 0.08
