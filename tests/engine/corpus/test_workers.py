import concurrent.futures
from itertools import count, islice

import pytest

from kbengine import Engine, Failure, Record
from kbengine.corpus import workers

TEXTS = ["The Elbe flooded Dresden.", "Mad cow disease in Britain.", "", "A NASA probe reached Mars."] * 5


@pytest.fixture
def pools(monkeypatch):
    """Makes batches small, and lists the size of each pool that is started."""
    sizes = []

    class Pool(concurrent.futures.ProcessPoolExecutor):
        def __init__(self, size, *arguments):
            sizes.append(size)
            super().__init__(size, *arguments)

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", Pool)
    monkeypatch.setattr(workers, "BATCH_CHARACTERS", 200)
    return sizes


def test_workers_change_neither_results_nor_order(demo_index, pools):
    documents = [*TEXTS, Failure("bad", "unreadable"), *TEXTS[:3]]
    engine = Engine(demo_index)
    alone = list(engine.similarity_many(documents, explain=True))
    assert list(engine.similarity_many(documents, explain=True, workers=2)) == alone
    assert pools == [2]


def test_a_small_input_starts_no_workers_by_default(demo_index, pools):
    assert len(list(Engine(demo_index).link_many(TEXTS, workers=None))) == len(TEXTS)
    assert pools == []


def test_an_endless_input_streams(demo_index, pools):
    endless = (Record(number, "Dresden") for number in count())
    stream = Engine(demo_index).link_many(endless, workers=2)
    assert [document.id for document in islice(stream, 50)] == list(range(50))
    stream.close()


def test_a_crash_on_one_document_is_that_documents_failure(demo_index):
    task = workers.Task(lambda document, record: 1 // len(document.text), needs_words=False)
    pipeline = workers.Pipeline(demo_index.pipeline)
    failed, done = task.run(demo_index, pipeline, [Record("a", ""), Record("b", "x")])
    assert "ZeroDivisionError" in failed.error
    assert done.result == 1
