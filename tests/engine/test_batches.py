"""With an encoder, a document's result depends neither on its batch nor on the number of workers."""

import pytest
from support import SAMPLE, made_up_texts

import kbindex
from kbengine import Engine

TEXTS = made_up_texts(12, words=150)


@pytest.fixture(scope="module", params=["stand_in_encoder", "real_encoder"])
def engine(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("batches") / "kb"
    kbindex.build(SAMPLE, folder, pipeline="blank:en", encoder=request.getfixturevalue(request.param))
    return Engine.open(folder)


def test_a_pair_scores_the_same_alone_in_a_batch_and_on_workers(engine):
    alone = [engine.similarity(TEXTS[0], text).score for text in TEXTS[1:]]
    for workers in (1, 2):
        compared = engine.similarity_many(TEXTS[:1], against=TEXTS[1:], workers=workers)
        assert [pair.result.score for pair in compared] == pytest.approx(alone, abs=1e-6)


def test_a_corpus_answers_the_same_however_it_was_filled(engine, tmp_path):
    at_once, one_by_one = engine.corpus(tmp_path / "a"), engine.corpus(tmp_path / "b")
    at_once.add(TEXTS, workers=2)
    for text in TEXTS:
        one_by_one.add([text])
    query = TEXTS[3][:200]
    assert at_once.search(query) == one_by_one.search(query) != ()
