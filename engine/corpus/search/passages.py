"""Choose the passage of a hit that answers the query best."""

from bisect import bisect_right

import numpy as np

from kbindex import Index
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, positions

from ...results.search import Passage
from ...text.passages import passages_of
from ...text.segmentation import segment
from ..storage.accents import plain_keys, token_keys
from ..storage.entries import profile_from, spans_from
from ..storage.snapshot import Snapshot
from .bags import WeightedWords
from .ranking import Ranking

_FEEDBACK = 0.2  # beside 1 for the query's own words and 1 for its meaning


def best_passage(index: Index, snapshot: Snapshot, ranking: Ranking, row: int) -> Passage | None:
    record, (packed,) = snapshot.record(row), snapshot.packed_profiles([row])
    spans = spans_from(packed)
    if not len(spans):  # version 0.2.0 stored none
        spans = np.array(passages_of(segment(record.text)))
    if not len(spans):
        return None
    scores = np.zeros(len(spans))
    if len(spans) > 1:
        tokens = tokenise(record.text)
        terms = index.terms.of_tokens(tokens)
        keys = np.append(token_keys(terms), plain_keys(index, tokens, terms))
        owners = np.tile(spans[1:, 0].searchsorted(tokens.starts, "right"), 2)
        for weight, bag in (1, ranking.words), (_FEEDBACK, ranking.feedback):
            scores += weight * _held(bag, keys, owners, len(spans))
        if ranking.meaning:
            scores += ranking.meaning.of_passages(profile_from(packed).features["passages"])
    start, end = spans[scores.argmax()].tolist()
    page = max(bisect_right(record.pages, start), 1) if record.pages else None
    return Passage(start, end, record.text[start:end], page)


def _held(bag: WeightedWords, keys: Array, owners: Array, passages: int) -> Array:
    """The share of a bag's weight in each passage. A repeated word adds a little."""
    places = positions(bag.keys, keys)
    counts = np.zeros((passages, len(bag.keys) + 1))  # the last column is for other words
    np.add.at(counts, (owners, places), 1)
    return np.asarray((counts / (counts + 0.2))[:, :-1] @ bag.weights)
