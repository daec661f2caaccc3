"""Make a hierarchy acyclic."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..util.arrays import Array


def acyclic_edges(children: Array, parents: Array, size: int) -> Array:
    """A mask of the edges to keep. Only edges on a cycle go: those that lead away from the roots."""
    ones = np.ones(len(children), np.int8)
    down = sparse.csr_array((ones, (parents.astype(np.int32), children.astype(np.int32))), shape=(size, size))
    _, component = csgraph.connected_components(down, connection="strong")
    on_cycle = component[children] == component[parents]
    if not on_cycle.any():
        return np.ones(len(children), np.bool_)
    # A top component may itself be a cycle; then its node with the most children is the root.
    child_counts = np.bincount(parents, minlength=size)
    by_children = np.argsort(-child_counts, kind="stable")
    leaders = by_children[np.unique(component[by_children], return_index=True)[1]]
    roots = leaders[np.setdiff1d(np.arange(len(leaders)), component[children[~on_cycle]])]
    depth = csgraph.dijkstra(down, indices=roots, unweighted=True, min_only=True)
    rank = np.argsort(np.lexsort((-child_counts, depth)))
    kept: Array = ~on_cycle | (rank[parents] < rank[children])
    return kept
