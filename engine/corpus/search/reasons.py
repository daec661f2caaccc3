"""Trace the parts of a hit's score back to the words of the query and of the hit."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kbindex import Index
from kbindex.util.arrays import positions

from ...options.similarity import PARTS
from ...results.keyphrases import Offsets
from ...results.similarity import Explanation, Part
from ...similarity.blend.reasons import MOST_ENTITIES_SHOWN, TIES, Side, Tie, Ties, matches_of, strongest
from ..storage.snapshot import Snapshot
from .postings import FULL
from .ranking import Bag, Ranking


def explain(index: Index, snapshot: Snapshot, ranking: Ranking, row: int) -> Explanation:
    """The parts of a row's score, and the matches behind each."""
    parts = tuple(map(Part, PARTS, ranking.parts(np.array([row]))[0].tolist()))
    saturation = float(ranking.inverted.saturation[row])
    ties: Ties = {
        **TIES,
        "words": partial(_words, ranking.words, saturation, "the same word"),
        "feedback": partial(_words, ranking.feedback, saturation, "a word of the best hits"),
        "neighbours": lambda query, hit: _neighbours(snapshot, ranking, row),
        "entities": _entities,
        "identical": lambda query, hit: iter([(1.0, "the same text", (), ())]),
    }
    return Explanation(parts, matches_of(index, ranking.query, snapshot.analysis(row).profile, parts, ties))


def _words(bag: Bag, saturation: float, via: str, query: Side, hit: Side) -> Iterator[Tie]:
    keys, in_bag, in_hit = np.intersect1d(bag.keys, hit.terms.keys, return_indices=True)
    in_query, counts = positions(query.terms.keys, keys), np.minimum(hit.terms.counts[in_hit], FULL)

    def describe(at: int) -> tuple[str, Offsets, Offsets]:
        return via, query.of_term(in_query[at]), hit.of_term(in_hit[at])

    weights = bag.weights[in_bag] * counts / (counts + saturation)
    return strongest(weights, describe, "more words", MOST_ENTITIES_SHOWN)


def _neighbours(snapshot: Snapshot, ranking: Ranking, row: int) -> Iterator[Tie]:
    support = ranking.support(row)
    for weight, name in zip(
        support[support > 0].tolist(), snapshot.ids(ranking.anchors[support > 0]), strict=True
    ):
        yield weight, f"like document {name}", (), ()


def _entities(query: Side, hit: Side) -> Iterator[Tie]:
    a, b = query.profile, hit.profile
    for entity, here, there in zip(*np.intersect1d(a.entities, b.entities, return_indices=True), strict=True):
        weight = float(np.sqrt(a.entity_weights[here] * b.entity_weights[there]))
        yield weight, f"entity {query.index.title(entity)}", query.of_entity(here), hit.of_entity(there)
