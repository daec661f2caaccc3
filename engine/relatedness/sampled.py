"""Milne-Witten relatedness from samples of inlinks, so that a hub costs no more than any other entity."""

import numpy as np

from kbindex import Index
from kbindex.store.inlink_samples import LARGEST_SAMPLE
from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from .milne_witten import relatedness_of


def sampled_relatedness(index: Index, rows: Array, columns: Array) -> Array:
    """As `milne_witten_matrix`, and exact for entities of at most `LARGEST_SAMPLE` inlinks."""
    counts = np.zeros((len(rows), len(columns)))
    _count_shared(_by_page(index, rows), _by_page(index, columns), counts)
    row, column = counts.nonzero()
    a, b = index.indegree[rows[row]], index.indegree[columns[column]]
    # Lists are sampled in one order of pages, so the longer list sets the share that both samples cover.
    shared = counts[row, column] * np.maximum(np.maximum(a, b) / LARGEST_SAMPLE, 1)
    counts[row, column] = relatedness_of(
        index, np.minimum(shared, np.minimum(a, b)), rows[row], columns[column]
    )
    counts[rows[:, None] == columns] = 1
    return counts


def _by_page(index: Index, entities: Array) -> Array:
    """Each sampled inlink in the high half of a number and its entity's position in the low half, sorted."""
    inlinks = index.first_inlinks(entities, LARGEST_SAMPLE)
    return np.sort(inlinks.values.astype(np.int64) << 32 | inlinks.rows())


@leaf
def _count_shared(left: Array, right: Array, counts: Array) -> None:
    first = 0
    for link in left:
        while first < len(right) and right[first] >> 32 < link >> 32:
            first += 1
        at = first
        while at < len(right) and right[at] >> 32 == link >> 32:
            counts[link & 0xFFFFFFFF, right[at] & 0xFFFFFFFF] += 1
            at += 1
