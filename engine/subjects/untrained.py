"""The score that needs no catalogue: a logistic model whose weights slide from a title's to a report's."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from kbindex.util.arrays import Array

from .candidates import Features

WEIGHTS = Path(__file__).with_name("weights.json")  # made by tools/fit/subjects.py
_SHORT, _LONG = np.log([200, 30_000])  # characters


def model_name(of_concepts: bool, features: Features) -> str:
    kind = "concepts" if of_concepts else "entities"
    return f"{kind}, {'with' if 'likeness' in features else 'without'} an encoder"


def longness(features: Features) -> Array:
    """From 0 for a title to 1 for a report."""
    return np.interp(features["length"], (_SHORT, _LONG), (0, 1))


def log_odds(features: Features, is_concept: Array) -> Array:
    odds, long = np.zeros(len(is_concept)), longness(features)
    for kind in set(is_concept.tolist()):
        names, weights = _models()[model_name(kind, features)]
        if_short, if_long = weights.T @ np.array([np.ones(len(odds)), *(features[name] for name in names)])
        odds += (is_concept == kind) * (if_short + long * (if_long - if_short))
    return odds


@cache
def _models() -> dict[str, tuple[list[str], Array]]:
    """Each lists the bias first, and has a weight for short texts and one for long ones."""
    stored = json.loads(WEIGHTS.read_bytes())
    return {name: (list(model)[1:], np.array(list(model.values()))) for name, model in stored.items()}
