"""The number of each document's cluster. A filter needs this alone, and not the clusters' names."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from ...documents.records import Identifier
from ..search.views import CorpusView
from .assignment import Assignment, assignment_of

OUTLIERS = -1


class Membership(NamedTuple):
    rows: Array
    ids: list[Identifier]
    labels: Array  # from 1, the largest cluster first
    assignment: Assignment


def membership(view: CorpusView, rows: Array, count: int | None) -> Membership:
    ids = view.snapshot.ids(rows)
    with threadpool_limits(1):  # sums that threads share out round differently
        found = assignment_of(view.snapshot, rows, ids, count)
    groups = np.where(found.is_outlier, OUTLIERS, found.groups)
    numbers = np.argsort(-np.bincount(groups[groups >= 0]), kind="stable").argsort() + 1
    return Membership(rows, ids, np.append(numbers, OUTLIERS)[groups], found)


def default_membership(view: CorpusView) -> Membership:
    """That of the whole corpus, with the number of clusters found."""
    return view.kept("membership", lambda: membership(view, np.flatnonzero(view.inverted.live), None))


def rows_in_cluster(view: CorpusView, number: int) -> Array:
    found, mask = default_membership(view), np.zeros(len(view.inverted.live), np.bool_)
    mask[found.rows[found.labels == number]] = True
    if not mask.any():
        last = found.labels.max(initial=0)
        raise QueryError(
            f"`cluster=` is {number}, but the clusters count from 1 to {last}; choose among those"
        )
    return mask
