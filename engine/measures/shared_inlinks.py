"""Count the shared inlinks of many pairs of entities in one pass over their inlink lists.

The sweep takes a step for each shared inlink. That is little unless hubs meet, so those are counted apart.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kbindex import Index
from kbindex.arrays import Array, Ragged, offsets_of
from kbindex.jit import kernel

from .hubs import hubs_of

INLINKS_AT_ONCE = 1 << 22  # copied out of the index, at four bytes each

_BLOCK = 1 << 15  # source ids swept at once, so that their table stays in the processor's cache


def shared_inlinks(index: Index, rows: Array, columns: Array) -> Array:
    """How many articles link to both, for each row entity and each column entity other than itself."""
    entities, places = np.unique(np.concatenate((rows, columns)), return_inverse=True)
    rows, columns = places[: len(rows)], places[len(rows) :]
    hubs = hubs_of(index)
    is_hub = index.indegree[entities] >= hubs.least_inlinks
    if not is_hub.any():
        return _swept(index, entities, rows, columns)

    hub_rows, hub_columns, hub_numbers = is_hub[rows], is_hub[columns], is_hub.cumsum() - 1
    wanted = np.zeros((len(entities), is_hub.sum()), np.bool_)
    wanted[np.ix_(rows, hub_numbers[columns[hub_columns]])] = True
    wanted[np.ix_(columns, hub_numbers[rows[hub_rows]])] = True
    with_hubs = hubs.shared(entities, is_hub, wanted, _stretches(index, entities))

    if is_hub.all():
        counts = np.empty((len(rows), len(columns)), np.int32)
    else:  # a neighbour stands in for each hub, whose cells are then filled
        others = (~is_hub).cumsum() - 1
        counts = _swept(index, entities[~is_hub], others[rows], others[columns])
    counts[:, hub_columns] = with_hubs[rows][:, hub_numbers[columns[hub_columns]]]
    counts[hub_rows] = with_hubs[columns][:, hub_numbers[rows[hub_rows]]].T
    return counts


def _swept(index: Index, entities: Array, rows: Array, columns: Array) -> Array:
    """The same by a sweep, for rows and columns that are positions among some distinct entities."""
    is_row, is_column = np.zeros((2, len(entities)), np.bool_)
    is_row[rows] = is_column[columns] = True
    order = (1 + is_row - is_column).argsort(kind="stable")  # only columns, then both, then only rows
    members = order.argsort()
    first_row, column_count = len(entities) - int(is_row.sum()), int(is_column.sum())

    counts = np.zeros((len(entities) - first_row, column_count), np.int32)
    for inlinks, start, stop in _stretches(index, entities[order]):
        _sweep(inlinks.offsets, inlinks.values, start, stop, first_row, counts)
    both = counts[: column_count - first_row, first_row:]
    both += both.T.copy()
    return counts[members[rows] - first_row].take(members[columns], axis=1)


def _stretches(index: Index, entities: Array) -> Iterator[tuple[Ragged, int, int]]:
    """The inlink lists within a range of source ids: several ranges, if the lists are long together."""
    count = -(-int(index.indegree[entities].sum()) // INLINKS_AT_ONCE)
    if count <= 1:
        yield index.inlinks_of(entities), 0, len(index)
        return
    lists = list(map(index.inlinks, entities.tolist()))
    bounds = np.linspace(0, len(index), count + 1).astype(np.uint32)
    cuts = np.array([inlinks.searchsorted(bounds) for inlinks in lists])
    for (starts, ends), (low, high) in zip(pairwise(cuts.T), pairwise(bounds.tolist()), strict=True):
        pieces = [inlinks[start:end] for inlinks, start, end in zip(lists, starts, ends, strict=True)]
        yield Ragged(offsets_of(ends - starts), np.concatenate(pieces)), low, high


@kernel
def _sweep(offsets: Array, sources: Array, start: int, stop: int, first_row: int, counts: Array) -> None:
    """Count what each list from `first_row` on shares with each earlier list that is a column.

    Every source keeps a chain of the columns that it links to. Chain nodes are numbered on from block
    to block, so those of earlier blocks lapse without being cleared.
    """
    cursors = offsets[:-1].copy()
    heads = np.full(min(_BLOCK, stop - start), -1, np.int64)
    previous, columns = np.empty(len(sources), np.int64), np.empty(len(sources), np.int32)
    nodes = 0
    for low in range(start, stop, _BLOCK):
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
