"""The categories above a concept, breadth first."""

from itertools import pairwise

import numpy as np

from kbindex.util.arrays import Array, Ragged
from kbindex.util.jit import kernel

from .taxonomy import ALLOWED, REFUSED, Place, Taxonomy

# Far enough up, nearly every category is above every other.
DEPTH = 5
MOST_ANCESTORS = 48

Ancestry = dict[int, int]  # a concept and those above it, nearest first, with the child that led to each


def ancestries(taxonomy: Taxonomy, places: list[Place]) -> list[Ancestry]:
    """The ancestors of each place, computed once for a document."""
    if new := [place for place in places if place not in taxonomy.ancestries]:
        taxonomy.ancestries.update(zip(new, _ancestries(taxonomy, new), strict=True))
    return [taxonomy.ancestries[place] for place in places]


def _ancestries(taxonomy: Taxonomy, places: list[Place]) -> list[Ancestry]:
    above, children, _ = ancestor_arrays(taxonomy, places)
    steps = list(zip(above.values.tolist(), children.tolist(), strict=True))
    return [dict(steps[start:end]) for start, end in pairwise(above.offsets.tolist())]


def ancestor_arrays(taxonomy: Taxonomy, places: list[Place]) -> tuple[Ragged, Array, Array]:
    """The concepts of each place's ancestry, with the child that led to each and its distance.

    It searches upwards, checks the categories met for the first time, and searches again if any is refused.
    """
    concepts = np.array([concept for concept, _ in places])
    direct, parents = Ragged.of([direct for _, direct in places]), taxonomy.index.categories.parents
    while True:
        offsets, found, children, depths = _climb(
            concepts, direct.offsets, direct.values, parents.offsets, parents.values, taxonomy.statuses
        )
        if (taxonomy.check(found[found >= 0]) == ALLOWED).all():
            return Ragged(offsets, found), children, depths


@kernel
def _climb(
    concepts: Array, direct_offsets: Array, direct: Array, offsets: Array, parents: Array, statuses: Array
) -> tuple[Array, Array, Array, Array]:
    """The offsets of the ancestries, their concepts, the child that each was reached from, and its depth."""
    found, children, depths = np.empty((3, len(concepts) * (MOST_ANCESTORS + 1)), np.int64)
    bounds = np.zeros(len(concepts) + 1, np.int64)
    for row, concept in enumerate(concepts):
        start = at = bounds[row]
        found[start], children[start], depths[start] = concept, concept, 0
        end, full = start + 1, start + 1 + MOST_ANCESTORS
        for category in direct[direct_offsets[row] : direct_offsets[row + 1]][:MOST_ANCESTORS]:
            found[end], children[end], depths[end] = category, concept, 1
            end += 1
        while at < end < full and depths[at] < DEPTH:
            child, limit = found[at], full
            for parent in parents[offsets[child] : offsets[child + 1]] if child >= 0 else parents[:0]:
                if end == limit or statuses[parent] == REFUSED:
                    continue
                if parent not in found[start:end]:
                    found[end], children[end], depths[end] = parent, child, depths[at] + 1
                    end += 1
                elif at == start:  # of the first level, a category that is listed twice counts twice
                    limit -= 1
            at += 1
        bounds[row + 1] = end
    return bounds, found[: bounds[-1]], children[: bounds[-1]], depths[: bounds[-1]]
