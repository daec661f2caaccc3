"""Many inlink lists, a range of source ids at a time, so that no more than a few are copied at once."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged, offsets_of

INLINKS_AT_ONCE = 1 << 22  # four bytes each


def inlink_chunks(index: Index, entities: Array) -> Iterator[tuple[Ragged, int, int]]:
    """The entities' inlinks within each range, and where the range starts and stops."""
    count = -(-int(index.indegree[entities].sum()) // INLINKS_AT_ONCE)
    if count <= 1:
        yield index.inlinks_of(entities), 0, len(index)
        return
    lists = list(map(index.inlinks, entities.tolist()))
    bounds = np.linspace(0, len(index), count + 1).astype(np.uint32)
    cuts = np.array([inlinks.searchsorted(bounds) for inlinks in lists])
    for (starts, ends), (low, high) in zip(pairwise(cuts.T), pairwise(bounds.tolist()), strict=True):
        pieces = [inlinks[start:end].data for inlinks, start, end in zip(lists, starts, ends, strict=True)]
        yield Ragged(offsets_of(ends - starts), np.frombuffer(b"".join(pieces), np.uint32)), low, high
