"""The metrics. One that is undefined, such as a correlation with constant scores, is 0."""

from collections.abc import Set

import numpy as np

from kbindex.util.arrays import Array

Metrics = dict[str, float]


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a > 0 and b > 0 else 0.0


def pearson(x: Array, y: Array) -> float:
    if not len(x) or not np.ptp(x) or not np.ptp(y):
        return 0.0
    x, y = x - x.mean(), y - y.mean()
    return ratio(x @ y, np.sqrt((x @ x) * (y @ y)))


def spearman(x: Array, y: Array) -> float:
    return pearson(_ranks(x), _ranks(y))


def correlations(x: Array, y: Array) -> Metrics:
    r, rho = pearson(x, y), spearman(x, y)
    return {"pearson": r, "spearman": rho, "harmonic": harmonic_mean(r, rho)}


def precision_recall(right: float, found: float, wanted: float) -> Metrics:
    precision, recall = ratio(right, found), ratio(right, wanted)
    return {"precision": precision, "recall": recall, "f1": harmonic_mean(precision, recall)}


def consistency(a: Set[object], b: Set[object]) -> float:
    """Rolling's measure of two indexers' agreement."""
    return ratio(2 * len(a & b), len(a) + len(b))


def ranking_metrics(relevant: Array) -> Metrics:
    """From a mask of the relevant documents in a ranking of all documents."""
    ranks = np.flatnonzero(relevant) + 1
    gains = 1 / np.log2(np.arange(2, 12))
    top = ranks[ranks <= 10]
    return {
        "ndcg@10": ratio(gains[top - 1].sum(), gains[: len(ranks)].sum()),
        "map": ratio((np.arange(1, len(ranks) + 1) / ranks).sum(), len(ranks)),
        "precision@10": len(top) / 10,
    }


def _ranks(values: Array) -> Array:
    """Equal values share the mean of their ranks."""
    _, groups, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (counts.cumsum() - (counts - 1) / 2)[groups]
    return ranks
