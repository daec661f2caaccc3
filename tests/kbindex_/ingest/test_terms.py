import math
import random
from collections import Counter

import numpy as np
import pytest

import kbindex
from kbindex.ingest import texts, word_vectors
from kbindex.ingest.budget import Budget
from kbindex.names.tokens import tokenise

TOPICS = [[f"{topic}{n}" for n in range(150)] for topic in ("sea", "sky", "law", "art")]


@pytest.fixture(scope="module")
def abstracts():
    """Enough for the commonest words to lose postings, and with duplicates, whose weights tie."""
    rng = random.Random(0)
    words = [
        [*rng.choices(TOPICS[n % 4], k=rng.randint(5, 25)), *["common"] * (n % 7), f"rare{n}"]
        for n in range(700)
    ]
    rows = [(f"P{n:04}", " ".join(words[n % 700])) for n in range(1400)] + [("Empty", "the, of")]
    rng.shuffle(rows)
    return rows


@pytest.fixture(scope="module")
def index(make_index, abstracts):
    return make_index(links=[(title, "Textless") for title, _ in abstracts], abstracts=abstracts)


def ids_of(index, *words):
    terms = index.terms.of_tokens(tokenise(" ".join(words)))
    return terms.ids[terms.of_token]


def test_postings_are_the_heaviest_of_plain_tf_idf(index, abstracts):
    counts = {index.find(title): Counter(text.split()) for title, text in abstracts if title != "Empty"}
    df = Counter(word for words in counts.values() for word in words)
    expected = {word: [] for word in df}
    for entity, words in counts.items():
        weights = {w: (1 + math.log(n)) * math.log(1402 / (df[w] + 1)) for w, n in words.items()}
        for word, weight in weights.items():
            expected[word].append((-weight / math.hypot(*weights.values()), entity))
    assert max(df.values()) > 1000
    assert index.manifest.counts["terms"] == len(df)
    terms = index.terms
    for (word, postings), term in zip(expected.items(), ids_of(index, *expected), strict=True):
        kept = sorted(sorted(postings)[:1000], key=lambda posting: posting[1])
        assert terms.frequency[term] == df[word]
        assert terms.postings[term].tolist() == [entity for _, entity in kept]
        weights = terms.weights[slice(*terms.postings.offsets[term : term + 2])]
        np.testing.assert_allclose(weights, [-weight for weight, _ in kept], rtol=1e-5)


def test_memory_and_batches_change_no_byte(index, tmp_path, monkeypatch):
    monkeypatch.setattr(Budget, "rows", lambda self, bytes_a_row: 3000)
    monkeypatch.setattr(texts, "_BATCH_BYTES", 5000)
    again = kbindex.build(index.folder.parent / "dumps", tmp_path / "kb", pipeline="blank:en")
    columns = [name for name in again.files if name.startswith("columns/")]
    assert [again.files[name] for name in columns] == [index.manifest.files[name] for name in columns]


def test_other_vectors_leave_the_fingerprint(index, tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "_MOST_TEXTS", 500)
    again = kbindex.build(index.folder.parent / "dumps", tmp_path / "kb", pipeline="blank:en")
    name = "columns/vectors-of-terms.int8"
    assert again.files[name] != index.manifest.files[name]
    assert again.fingerprint == index.fingerprint


def test_vectors_gather_a_topic(index):
    words = [index.terms.vectors(ids_of(index, *topic)) for topic in TOPICS]
    np.testing.assert_allclose(np.linalg.norm(words, axis=2), 1, rtol=1e-5)
    centres = np.mean(words, axis=1)
    for topic, vectors in enumerate(words):
        assert ((vectors @ centres.T).argmax(axis=1) == topic).all()


def test_an_entity_is_the_weighted_sum_of_its_words(index, abstracts):
    for title, text in [row for row in abstracts if row[0] != "Empty"][:20]:
        terms = index.terms.of_tokens(tokenise(text))
        total = terms.weights @ index.terms.vectors(terms.ids)
        (stored,) = index.terms.of_entity(np.array([index.find(title)]))
        assert stored @ total / np.linalg.norm(total) > 0.999


def test_what_has_no_vector_gets_zeros(index):
    assert not index.terms.vectors(ids_of(index, "rare3", "unheard")).any()
    entities = np.array([index.find("Empty"), index.find("Textless"), len(index) + 5])
    assert not index.terms.of_entity(entities).any()


@pytest.mark.parametrize(
    "few",
    [
        [],
        ["the"],
        ["cat"],
        ["cat"] * 4,
        ["cat"] * 3 + ["dog"],
        ["cat"] * 3 + ["dog"] * 3,
        ["cat " * 70000, "a"],
    ],
)
def test_tiny_indexes_have_finite_vectors(make_index, few):
    index = make_index(links=[(t, "Z") for t in "ABCDEF"], abstracts=list(zip("ABCDEF", few, strict=False)))
    vectors = np.vstack([index.terms.vectors(ids_of(index, "cat")), index.terms.of_entity(np.arange(7))])
    assert vectors.shape == (8, 128)
    assert set(np.linalg.norm(vectors, axis=1).round(3)) <= {0, 1}
    assert np.isfinite(index.terms.weights).all()
