"""Order the documents that pass a filter, when there is no query to rank them by."""

import numpy as np

from kbindex.util.arrays import Array

from .bags import best
from .filters import Selection
from .phrases import QueryPhrase
from .postings import ENTITY, keys_of
from .views import CorpusView


def listed(view: CorpusView, chosen: Selection, hits: Array, count: int) -> list[tuple[int, float]]:
    """The first rows and their scores: the most about the filter's entities, or else the newest."""
    groups = [*chosen.named, *chosen.kinds]
    if not groups and not chosen.unknown:
        return [(row, 0.0) for row in _newest(view, hits, count).tolist()]
    scores = np.zeros(len(hits), np.float32)
    for entities in groups:
        share = np.zeros(len(hits), np.float32)
        view.inverted.add_products(keys_of(ENTITY, entities), np.ones(len(entities)), share)
        scores += share / (1 + share)
    for name in chosen.unknown:
        keys = np.array([own for own, _ in QueryPhrase.of(view.index, name, quoted=True).keys], np.uint64)
        view.inverted.add_bm25(keys, np.ones(len(keys)) / max(len(keys), 1), scores)
    rows = best(scores, hits, count)
    return list(
        zip(rows.tolist(), (scores[rows] / (len(groups) + len(chosen.unknown))).tolist(), strict=True)
    )


def _newest(view: CorpusView, hits: Array, count: int) -> Array:
    from ..fields.columns import latest_dates

    dates = view.kept("dates", lambda: latest_dates(view))
    return np.flatnonzero(hits)[:count] if dates is None else best(dates, hits, count)
