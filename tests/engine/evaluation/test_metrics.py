from itertools import combinations
from math import log, log2, sqrt

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from kbengine.evaluation.keyphrases_task import score_phrases
from kbengine.evaluation.lexical import bm25, tfidf_cosines
from kbengine.evaluation.metrics import correlations, pearson, ranking_metrics, spearman
from kbengine.evaluation.similarity_task import resample_pairs


@pytest.mark.parametrize("seed", range(5))
def test_correlations_equal_scipys_with_ties(seed):
    x, y = np.random.default_rng(seed).integers(6, size=(2, 40))
    assert pearson(x, x + y) == pytest.approx(stats.pearsonr(x, x + y).statistic)
    assert spearman(x, y) == pytest.approx(stats.spearmanr(x, y).statistic)


@pytest.mark.parametrize("size", [0, 1, 3])
def test_an_undefined_correlation_is_zero(size):
    assert set(correlations(np.full(size, 0.1), np.arange(size)).values()) == {0}


def test_a_ranking_with_a_relevant_document_past_ten():
    found = ranking_metrics(np.isin(np.arange(1, 21), [1, 3, 12]))
    ndcg = (1 + 1 / 2) / (1 + 1 / log2(3) + 1 / 2)
    assert found == pytest.approx({"ndcg@10": ndcg, "map": (1 + 2 / 3 + 3 / 12) / 3, "precision@10": 0.2})


def test_phrases_match_by_stems_and_each_gold_phrase_once():
    gold = [["oil spill", "spill"], ["U.S. tanker"], ["absent"], ["Absent"]]
    found = score_phrases(["Oil-Spills", "oil spill", "spills", "u s tankers", "sea"], gold)
    assert found == pytest.approx({"precision": 2 / 4, "recall": 2 / 3, "f1": 4 / 7})
    assert score_phrases(["a"], [["a", "b"], ["a", "c"]])["precision"] == 1


def test_word_baselines():
    counts = csr_array(np.array([[1.0, 1], [1, 0], [0, 0]]))
    common, rare = 1 + log(4 / 3), 1 + log(4 / 2)
    cosines = tfidf_cosines(counts, np.array([(0, 1), (0, 0), (0, 2)]))
    assert cosines == pytest.approx([common / sqrt(common**2 + rare**2), 1, 0])
    scores = bm25(csr_array(np.array([[0.0, 1]])), counts)
    assert scores[0] == pytest.approx([log(1 + 2.5 / 1.5) / (1 + 1.5 * (0.25 + 0.75 * 2)), 0, 0])


def spread(pairs, values):
    samples = resample_pairs(np.array(pairs), np.arange(len(pairs)))
    return np.std([values[sample].mean() for sample in samples])


def test_resampling_gives_the_standard_error_of_the_independent_unit():
    values = np.random.default_rng(0).normal(size=40)
    error = values.std() / sqrt(40)
    assert spread([(a, 40 + a) for a in range(40)], values) == pytest.approx(error, rel=0.1)
    stars = [(a, 40 + 5 * a + b) for a in range(40) for b in range(5)]
    assert spread(stars, values.repeat(5)) == pytest.approx(error, rel=0.1)
    complete = list(combinations(range(40), 2))
    assert spread(complete, values[complete].mean(axis=1)) == pytest.approx(error, rel=0.1)
