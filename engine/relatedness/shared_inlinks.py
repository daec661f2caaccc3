"""Count the shared inlinks of many pairs of entities in one pass over their inlink lists.

The pass takes a step for each shared inlink. Hubs, the entities with the most inlinks, share too many for
that, so their counts come from hubs.py.
"""

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from .hubs import Hubs, hubs_of
from .inlink_chunks import inlink_chunks

_BLOCK = 1 << 15  # source ids swept at once, so that their table stays in the processor's cache


def shared_inlinks(index: Index, rows: Array, columns: Array, hubs: Hubs | None = None) -> Array:
    """How many articles link to both, for each row entity and each column entity other than itself."""
    entities, places = np.unique(np.concatenate((rows, columns)), return_inverse=True)
    rows, columns = places[: len(rows)], places[len(rows) :]
    hubs = hubs or hubs_of(index)
    ranks = hubs.ranks(entities)
    is_hub = ranks >= 0
    if not is_hub.any():
        return _swept(index, entities, rows, columns)

    # `with_hubs` has a column for each hub, and a row for each entity, the hubs first.
    others, ranks = entities[~is_hub], ranks[is_hub]
    with_hubs = np.concatenate((hubs.with_each_other(ranks), hubs.with_others(others, ranks)))
    # A hub gets the position of some other entity here. `_fill_in` then overwrites its wrong counts.
    among_others = (~is_hub).cumsum() - 1
    if len(others):
        counts = _swept(index, others, among_others[rows], among_others[columns])
    else:
        counts = np.empty((len(rows), len(columns)), np.int32)
    in_table = np.where(is_hub, is_hub.cumsum() - 1, len(ranks) + among_others)
    _fill_in(with_hubs, in_table[rows], in_table[columns], counts)
    return counts


@leaf
def _fill_in(with_hubs: Array, rows: Array, columns: Array, counts: Array) -> None:
    for down, row in enumerate(rows):
        for across, column in enumerate(columns):
            if min(row, column) < with_hubs.shape[1]:
                counts[down, across] = with_hubs[max(row, column), min(row, column)]


def _swept(index: Index, entities: Array, rows: Array, columns: Array) -> Array:
    """Shared inlinks by one pass, for rows and columns that are positions among some distinct entities."""
    is_row, is_column = np.zeros((2, len(entities)), np.bool_)
    is_row[rows] = is_column[columns] = True
    order = (1 + is_row - is_column).argsort(kind="stable")  # only columns, then both, then only rows
    members = order.argsort()
    first_row, column_count = len(entities) - int(is_row.sum()), int(is_column.sum())

    counts = np.zeros((len(entities) - first_row, column_count), np.int32)
    for inlinks, start, stop in inlink_chunks(index, entities[order]):
        _sweep(inlinks.offsets, inlinks.values, start, stop, first_row, counts)
    both = counts[: column_count - first_row, first_row:]
    both += both.T.copy()
    return counts[members[rows] - first_row].take(members[columns], axis=1)


@kernel
def _sweep(offsets: Array, sources: Array, start: int, stop: int, first_row: int, counts: Array) -> None:
    """Count what each list from `first_row` on shares with each earlier list that is a column.

    Every source has a linked list of the columns that it links to. Node numbers keep rising from block
    to block, so a node below `oldest` is known to be stale and `heads` need not be cleared.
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
