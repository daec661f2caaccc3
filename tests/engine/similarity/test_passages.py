import numpy as np
import pytest

from kbengine import Engine
from kbengine.similarity.blend.parts.passages import ALIGNED_SHARE, PART
from kbindex.util.arrays import unit_rows


@pytest.fixture(scope="module")
def engine(encoded_folder):
    return Engine.open(encoded_folder)


def random_passages(*counts):
    rng = np.random.default_rng(0)
    return [rng.integers(-100, 127, (count, 64)).astype(np.int8) for count in counts]


def test_the_evidence_equals_plain_numpy(engine):
    texts = random_passages(1, 3, 12)
    pairs = np.indices((3, 3)).reshape(2, -1).T.copy()

    def plain(*both):
        a, b = (unit_rows(text.astype(np.float32)) for text in both)
        aligned = ((a @ b.T).max(axis=0).mean() + (a @ b.T).max(axis=1).mean()) / 2
        wholes = unit_rows(np.array([a.sum(axis=0), b.sum(axis=0)]))
        return ALIGNED_SHARE * aligned + (1 - ALIGNED_SHARE) * wholes[0] @ wholes[1]

    expected = engine.index.encoder.likeness(np.array([plain(texts[a], texts[b]) for a, b in pairs]))
    np.testing.assert_allclose(PART.compare(engine.index, texts, pairs), expected, atol=0.02)


def test_a_pair_is_symmetric_and_does_not_depend_on_the_others(engine):
    texts = random_passages(0, 1, 5, 40, 900)
    pairs = np.indices((5, 5)).reshape(2, -1).T.copy()
    together = PART.compare(engine.index, texts, pairs)
    alone = [PART.compare(engine.index, [texts[b], texts[a]], np.array([[0, 1]]))[0] for a, b in pairs]
    assert together.tolist() == alone
    assert not together[:5].any()


def test_the_end_of_a_long_text_counts(engine):
    opening, ending, other = random_passages(180, 1, 1)
    texts = [np.vstack([opening, *[end] * 20]) for end in (ending, other)]
    with_it, without = PART.compare(engine.index, [ending, *texts], np.array([[0, 1], [0, 2]]))
    assert with_it > without + 0.1


@pytest.mark.parametrize("other", ["The Elbe flooded Dresden. " * 60, "Dresden", "?!", "<p></p>", ""])
def test_matches_add_up_to_each_part(engine, other):
    result = engine.similarity("Floods on the Elbe forced people in Dresden from their homes.", other)
    for part in result.explanation.parts:
        added = [match.contribution for match in result.explanation.matches if match.part == part.name]
        assert sum(added) == pytest.approx(part.contribution, abs=1e-9)
    assert engine.similarity(other, other).score == (1 if other else 0)
