"""Trace the parts of a hit's score back to the words of the query and of the hit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kbindex import Index
from kbindex.util.arrays import positions

from ...results.similarity import Explanation, Part
from ...similarity.blend.profile import ProfiledText
from ...similarity.blend.reasons import (
    MOST_ENTITIES_SHOWN,
    Description,
    Explainer,
    Reason,
    matches_of,
    strongest,
)
from ..storage.snapshot import Snapshot
from .parts import SEARCH_PARTS
from .postings import FULL
from .ranking import PARTS, Bag, Ranking


def explain(index: Index, snapshot: Snapshot, ranking: Ranking, row: int) -> Explanation:
    """The parts of a row's score, and the matches behind each."""
    parts = tuple(map(Part, PARTS, ranking.parts(np.array([row]))[0].tolist()))
    saturation = float(ranking.inverted.saturation[row])
    explainers: dict[str, Explainer] = {
        **{part.name: part.explain for part in SEARCH_PARTS},
        "words": partial(_words, ranking.words, saturation, "the same word"),
        "feedback": partial(_words, ranking.feedback, saturation, "a word of the best hits"),
        "neighbours": lambda query, hit: _neighbours(snapshot, ranking, row),
        "identical": lambda query, hit: [Reason(1.0, "the same text")],
    }
    return Explanation(
        parts, matches_of(index, ranking.query, snapshot.analysis(row).profile, parts, explainers)
    )


def _words(bag: Bag, saturation: float, via: str, query: ProfiledText, hit: ProfiledText) -> Iterator[Reason]:
    keys, in_bag, in_hit = np.intersect1d(bag.keys, hit.terms.keys, return_indices=True)
    in_query, counts = positions(query.terms.keys, keys), np.minimum(hit.terms.counts[in_hit], FULL)

    def describe(at: int) -> Description:
        return via, query.term_offsets(in_query[at]), hit.term_offsets(in_hit[at])

    weights = bag.weights[in_bag] * counts / (counts + saturation)
    return strongest(weights, describe, "more words", MOST_ENTITIES_SHOWN)


def _neighbours(snapshot: Snapshot, ranking: Ranking, row: int) -> Iterator[Reason]:
    support = ranking.support(row)
    for weight, name in zip(
        support[support > 0].tolist(), snapshot.ids(ranking.seeds[support > 0]), strict=True
    ):
        yield Reason(weight, f"like document {name}")
