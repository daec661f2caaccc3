"""Count the shared inlinks of many pairs of entities in one pass over their inlink lists."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kbindex import Index
from kbindex.arrays import Array, Ragged, offsets_of
from kbindex.jit import kernel

_BLOCK = 1 << 15  # source ids swept at once, so that their table stays in the processor's cache
INLINKS_AT_ONCE = 1 << 22  # copied out of the index, at four bytes each


def shared_inlinks(index: Index, rows: Array, columns: Array) -> Array:
    """How many articles link to both, for each row entity and each column entity other than itself."""
    entities, places = np.unique(np.concatenate((rows, columns)), return_inverse=True)
    roles = np.ones(len(entities), np.int64)  # 0: only a column, 1: both, 2: only a row
    is_row, is_column = np.zeros((2, len(entities)), np.bool_)
    is_row[places[: len(rows)]] = is_column[places[len(rows) :]] = True
    roles[~is_row], roles[~is_column] = 0, 2
    order = roles.argsort(kind="stable")
    members = order.argsort()[places]
    first_row, column_count = len(entities) - int(is_row.sum()), int(is_column.sum())

    counts = np.zeros((len(entities) - first_row, column_count), np.int32)
    for inlinks in _stretches(index, entities[order]):
        _sweep(inlinks.offsets, inlinks.values, len(index), first_row, counts)
    both = counts[: column_count - first_row, first_row:]
    both += both.T.copy()
    return counts[members[: len(rows)] - first_row][:, members[len(rows) :]]


def _stretches(index: Index, entities: Array) -> Iterator[Ragged]:
    """The inlink lists, cut by source id if they are long together, so that hubs are never copied whole."""
    count = -(-int(index.indegree[entities].sum()) // INLINKS_AT_ONCE)
    if count <= 1:
        yield index.inlinks_of(entities)
        return
    lists = list(map(index.inlinks, entities.tolist()))
    bounds = np.linspace(0, len(index), count + 1).astype(np.uint32)
    cuts = np.array([inlinks.searchsorted(bounds) for inlinks in lists])
    for starts, ends in pairwise(cuts.T):
        pieces = [inlinks[start:end] for inlinks, start, end in zip(lists, starts, ends, strict=True)]
        yield Ragged(offsets_of(ends - starts), np.concatenate(pieces))


@kernel
def _sweep(offsets: Array, sources: Array, source_count: int, first_row: int, counts: Array) -> None:
    """Count what each list from `first_row` on shares with each earlier list that is a column.

    Every source keeps a chain of the columns that it links to. Chain nodes are numbered on from block
    to block, so those of earlier blocks lapse without being cleared.
    """
    cursors = offsets[:-1].copy()
    heads = np.full(min(_BLOCK, source_count), -1, np.int64)
    previous, columns = np.empty(len(sources), np.int64), np.empty(len(sources), np.int32)
    nodes = 0
    for low in range(0, source_count, _BLOCK):
        oldest = nodes
        for member in range(len(cursors)):
            at, end = cursors[member], offsets[member + 1]
            while at < end and sources[at] < low + _BLOCK:
                slot = sources[at] - low
                if member >= first_row:
                    node = heads[slot]
                    while node >= oldest:
                        counts[member - first_row, columns[node - oldest]] += 1
                        node = previous[node - oldest]
                if member < counts.shape[1]:
                    previous[nodes - oldest], columns[nodes - oldest] = heads[slot], member
                    heads[slot] = nodes
                    nodes += 1
                at += 1
            cursors[member] = at
