"""The baselines that need no knowledge base, against figures from other implementations."""

import numpy as np
import pytest

from kbengine import GraphSettings
from kbengine.evaluation import retrieval_task, sets, similarity_task
from kbengine.evaluation.trials import Request


@pytest.mark.parametrize(
    ("task", "name", "count", "metric", "expected"),
    [
        (similarity_task, "similarity/lp50", 1225, "pearson", 0.570),
        (similarity_task, "similarity/semeval2014-p2s", 500, "pearson", 0.786),
        (retrieval_task, "retrieval/cranfield", 1612, "ndcg@10", 0.382),
    ],
)
def test_baselines(shared, engine, task, name, count, metric, expected):
    trial = task.trial(Request(engine, shared / "eval" / name, (), None, GraphSettings(), 1, None))
    (baseline,) = trial.runs
    assert sum(trial.counts) == count
    assert baseline.score(np.arange(len(trial.counts)))[metric] == pytest.approx(expected, abs=0.006)


def test_the_readers_give_the_published_counts(shared):
    root = shared / "eval"
    mentions = [each for gold in sets.read_linking(root / "linking/reuters128").gold for each in gold]
    assert (len(mentions), sum(each.title is not None for each in mentions)) == (880, 634)
    assert sum(map(len, sets.read_keyphrases(root / "keyphrases/inspec", "dev").gold)) == 4575
    assert (
        sum(len(team) for teams in sets.read_topics(root / "keyphrases/wiki20").gold for team in teams)
        == 1722
    )
    kore = sets.read_relatedness(root / "relatedness/kore")
    assert (len(kore.pairs), kore.ranked) == (420, True)
