"""Correlate the relatedness of entities with people's ratings. A pair that the index lacks scores 0."""

import numpy as np

from kbindex.util.arrays import Array

from ..documents import Failure
from ..options.entities import MeasureOptions
from ..relatedness.by_name import related_many
from .metrics import Metrics, correlations
from .sets import RatedPairs, read_relatedness
from .trials import Request, Run, Scorer, Trial, mean_of

BASELINE = "milne-witten"


def trial(request: Request) -> Trial:
    rated = read_relatedness(request.folder, request.split)
    pairs, items = rated.named_pairs(), _items(rated)
    runs = []
    for measure in dict.fromkeys((*request.methods, BASELINE)):
        outcomes = list(related_many(request.engine.index, pairs, MeasureOptions(measure=measure)))
        scores = np.array([0 if isinstance(pair, Failure) else pair.score for pair in outcomes])
        missing = [sum(isinstance(outcomes[row], Failure) for row in rows) for rows in items]
        runs.append(Run(measure, scorer(rated, scores), measure == BASELINE, missing))
    return Trial(rated.split, [rated.subsets[rows[0]] for rows in items], list(map(len, items)), runs)


def scorer(rated: RatedPairs, scores: Array) -> Scorer:
    """In a ranked set, the mean over seeds of each seed's correlation."""

    def of_pairs(rows: Array | list[int]) -> Metrics:
        found = correlations(scores[rows], rated.scores[rows])
        return {"spearman": found["spearman"]} | ({} if rated.ranked else found)

    return mean_of(list(map(of_pairs, _items(rated)))) if rated.ranked else of_pairs


def _items(rated: RatedPairs) -> list[list[int]]:
    """The pairs of each seed in a ranked set; otherwise each pair alone."""
    items: dict[int, list[int]] = {}
    for row, seed in enumerate(rated.pairs[:, 0].tolist()):
        items.setdefault(seed if rated.ranked else row, []).append(row)
    return list(items.values())
