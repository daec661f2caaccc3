"""Fit the ranker: a logistic correction to the untrained score, and boosted trees on top."""

from typing import Any

import numpy as np

from kbindex.util.arrays import Array

UNTRAINED = "untrained"  # the feature that holds the untrained log odds
# The slopes that are assumed before any record is seen, and the weight that keeps a few from overruling them.
_PRIOR, _RIDGE = {UNTRAINED: 1.0, "votes by words": 3.0}, 30.0
_MOST_ROWS = 150_000
_FEWEST_FOR_TREES = 200  # right candidates


def chance(log_odds: Array) -> Array:
    found: Array = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return found


def logistic(rows: Array, right: Array, weights: Array, offset: Array, ridge: Array) -> Array:
    """The slopes of a ridge logistic regression, by Newton's method with halved steps."""

    def loss(slopes: Array) -> float:
        odds = offset + rows @ slopes
        return float(weights @ (np.logaddexp(0, odds) - right * odds) + ridge @ slopes**2 / 2)

    slopes = np.zeros(rows.shape[1])
    last = loss(slopes)
    for _ in range(25):
        chances = chance(offset + rows @ slopes)
        curvature = (rows.T * (weights * chances * (1 - chances))) @ rows + np.diag(ridge)
        step = np.linalg.solve(curvature, rows.T @ (weights * (right - chances)) - ridge * slopes)
        while (now := loss(slopes + step)) > last + 1e-6:
            step /= 2
        slopes += step
        if last - now < 1e-4 * last:
            break
        last = now
    return slopes


def fit_ranker(names: list[str], rows: Array, right: Array) -> dict[str, Any]:
    """A model in the form that `read_trees` takes."""
    prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    model = {"features": names, "bias": 0.0, "slopes": prior.tolist(), "trees": []}
    if not len(rows):
        return model
    rows, right, weights = _thinned(rows, right, rows @ prior)
    means, spreads = rows.mean(axis=0, dtype=np.float64), np.maximum(rows.std(axis=0, dtype=np.float64), 0.02)
    scaled = np.column_stack([np.ones(len(rows)), (rows - means) / spreads])
    fitted = logistic(scaled, right, weights, rows @ prior, np.append(1, np.full(len(names), _RIDGE)))
    slopes = fitted[1:] / spreads
    bias = float(fitted[0] - slopes @ means)
    trees = _boosted(rows, right, weights, bias + rows @ (slopes + prior))
    return model | {"bias": bias, "slopes": (slopes + prior).tolist(), "trees": trees}


def _thinned(rows: Array, right: Array, odds: Array) -> tuple[Array, Array, Array]:
    """All right candidates and a weighted sample of the wrong, mostly the likelier."""
    appeal = np.sqrt(chance(odds)) + 0.03
    kept = np.where(right | (len(rows) <= _MOST_ROWS), 1, np.minimum(appeal * _MOST_ROWS / appeal.sum(), 1))
    chosen = np.random.default_rng(0).random(len(rows)) < kept
    return rows[chosen], right[chosen].astype(np.float64), 1 / kept[chosen]


def _boosted(rows: Array, right: Array, weights: Array, start: Array) -> list[Any]:
    if (examples := int(right.sum())) < _FEWEST_FOR_TREES:
        return []
    import lightgbm

    settings = {
        "objective": "binary",
        "learning_rate": float(np.interp(examples, (500, 5000), (0.02, 0.06))),
        "num_leaves": int(np.interp(examples, (500, 5000), (6, 24))),
        "max_depth": 6,
        "min_sum_hessian_in_leaf": 5,
        "lambda_l2": 20,
        "feature_fraction": 0.5,
        "max_bin": 63,
        "use_missing": False,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "seed": 0,
        "verbose": -1,
    }
    data = lightgbm.Dataset(rows, right, weight=weights, init_score=start, params=settings)
    return [
        _node(tree["tree_structure"])
        for tree in lightgbm.train(settings, data, 160).dump_model()["tree_info"]
    ]


def _node(node: dict[str, Any]) -> list[Any]:
    if "leaf_value" in node:
        return [node["leaf_value"]]
    children = _node(node["left_child"]), _node(node["right_child"])
    return [node["internal_value"], node["split_feature"], node["threshold"], *children]
