import multiprocessing
from itertools import count, islice

import pytest

from kbengine import Engine, Failure, Record
from kbengine.documents import tasks as analysis

TEXTS = ["The Elbe flooded Dresden.", "Mad cow disease in Britain.", "", "A NASA probe reached Mars."] * 5


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(analysis, "BATCH_CHARACTERS", 200)


def test_workers_change_neither_results_nor_order(demo_index):
    documents = [*TEXTS, Failure("bad", "unreadable"), *TEXTS[:3]]
    engine = Engine(demo_index)
    alone = list(engine.similarity_many(documents, explain=True))
    assert list(engine.similarity_many(documents, explain=True, workers=2)) == alone


def test_a_small_input_starts_no_workers_by_default(demo_index):
    before = set(multiprocessing.active_children())
    stream = Engine(demo_index).link_many(TEXTS, workers=None)
    assert next(stream).id == 0
    assert set(multiprocessing.active_children()) <= before


def test_an_endless_input_is_read_only_a_little_ahead_and_closing_ends_the_workers(demo_index):
    before, numbers = set(multiprocessing.active_children()), count()
    stream = Engine(demo_index).link_many((Record(number, "Dresden") for number in numbers), workers=2)
    assert [document.id for document in islice(stream, 500)] == list(range(500))
    assert next(numbers) < 530
    assert len(set(multiprocessing.active_children()) - before) == 2
    stream.close()
    assert set(multiprocessing.active_children()) <= before


def test_a_crash_on_one_document_is_that_documents_failure(demo_index):
    task = analysis.Task(lambda document, record: 1 // len(document.text), needs_words=False)
    pipeline = analysis.Pipeline(demo_index.pipeline)
    failed, done = task.run(pipeline, demo_index, [Record("a", ""), Record("b", "x")])
    assert "ZeroDivisionError" in failed.error
    assert done.result == 1


def test_no_name_is_found_across_two_documents_of_a_batch(demo_index, monkeypatch):
    monkeypatch.setattr(analysis, "BATCH_CHARACTERS", 40_000)
    texts = ["Mad cow", "disease", "", "\u0301Mars \U0001f680\ud83d Elbe+", "Mad cow disease\n", *TEXTS]
    engine = Engine(demo_index)
    expected = [engine.lookup(text) for text in texts]
    assert expected[4][0].end == len("Mad cow disease")
    assert [document.result for document in engine.lookup_many(texts)] == expected
