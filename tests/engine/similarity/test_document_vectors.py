import pickle

import numpy as np
import pytest
from support import SAMPLE

from kbengine import Engine, read_documents
from kbengine.corpus.comparing import matrix
from kbengine.similarity.blend import vectors
from kbindex import KbindexError


@pytest.fixture(scope="module", params=["demo_folder", "encoded_folder"])
def stored(request, tmp_path_factory):
    engine = Engine.open(request.getfixturevalue(request.param))
    texts = {record.id: record.text for record in read_documents(SAMPLE / "texts.jsonl")}
    texts |= {f"half of {name}": text[: len(text) // 2] for name, text in texts.items()} | {"short": "Elbe"}
    corpus = engine.corpus(tmp_path_factory.mktemp("vectors") / "corpus")
    corpus.add({"gone": "Mars", **texts})
    corpus.remove(["gone"])
    return engine, corpus, texts


def test_stored_and_fresh_texts_have_the_same_unit_vectors(stored):
    engine, corpus, texts = stored
    found = corpus.vectors()
    assert found.ids == tuple(texts) and found.dtype == np.float32
    assert found.shape[1] == len(vectors.dimension_names(engine.index))
    assert np.allclose(np.linalg.norm(found, axis=1), 1, atol=1e-5)
    assert np.array_equal(found, engine.vectors(texts))
    assert np.array_equal(found[-1], engine.vector("Elbe"))
    assert engine.vector("").tolist() == [0] * found.shape[1]
    assert engine.vectors([]).shape == (0, found.shape[1])


def test_the_matrix_in_memory_is_the_one_on_disk_and_cosines_track_it(stored, tmp_path):
    _, corpus, texts = stored
    square, found = corpus.matrix(), corpus.vectors()
    corpus.matrix(tmp_path / "all.npy")
    assert np.array_equal(square, np.load(tmp_path / "all.npy"))
    assert pickle.loads(pickle.dumps(square)).ids == tuple(texts)
    assert not hasattr(square[::-1], "ids") and type(square.max()) is np.float64
    pairs = np.triu_indices(len(texts), 1)
    assert np.corrcoef(square[pairs], (found @ found.T)[pairs])[0, 1] > 0.8


def test_what_is_too_large_or_unreadable_is_refused(stored, monkeypatch):
    engine, corpus, _ = stored
    with pytest.raises(KbindexError, match="1: a NoneType is not a text"):
        engine.vectors(["Elbe", None])
    monkeypatch.setattr(matrix, "MOST_IN_MEMORY", 3)
    monkeypatch.setattr(vectors, "MOST_BYTES", 10_000)
    with pytest.raises(KbindexError, match="too large to hold"):
        corpus.matrix()
    with pytest.raises(KbindexError, match="at a time"):
        corpus.vectors()
