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

_BLOCK_BITS = 16
_BLOCK = 1 << _BLOCK_BITS  # source ids swept at once, so that their table stays in the processor's cache
_MEMBER, _CHAIN = range(2)  # of an inlink: its list, and first its source's slot, then the inlink before it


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
    among_hubs = hubs.with_each_other(ranks)
    with_hubs = np.concatenate((among_hubs + among_hubs.T, hubs.with_others(others, ranks)))
    # A hub gets the position of some other entity here. `_fill_in` then overwrites its wrong counts.
    among_others = (~is_hub).cumsum() - 1
    if len(others):
        counts = _swept(index, others, among_others[rows], among_others[columns])
    else:
        counts = np.empty((len(rows), len(columns)), np.int32)
    in_table = np.where(is_hub, is_hub.cumsum() - 1, len(ranks) + among_others)
    _fill_in(with_hubs, in_table[rows], in_table[columns], counts)
    return counts


def shared_among(index: Index, entities: Array, hubs: Hubs | None = None) -> tuple[Array, Array]:
    """The same for each two of some distinct entities, once.

    Gives each entity's place, and a matrix that has the count of places `a > b` at `[a, b]`.
    """
    hubs = hubs or hubs_of(index)
    ranks = hubs.ranks(entities)
    order = ranks.astype(np.uint32).argsort(kind="stable")  # the hubs by rank, then the others
    first = int(np.count_nonzero(ranks >= 0))
    ranks, others = ranks[order[:first]], entities[order[first:]]
    counts = np.empty((len(entities), len(entities)), np.int32)
    if first:
        counts[:first, :first] = hubs.with_each_other(ranks)
        counts[first:, :first] = hubs.with_others(others, ranks)
    counts[first:, first:] = _sweep_all(index, others, 0, len(others))
    return order.argsort(), counts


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

    counts = _sweep_all(index, entities[order], first_row, column_count)
    both = counts[: column_count - first_row, first_row:]
    both += both.T.copy()
    return counts[members[rows] - first_row].take(members[columns], axis=1)


def _sweep_all(index: Index, entities: Array, first_row: int, columns: int) -> Array:
    counts = np.zeros((len(entities) - first_row, columns), np.int32)
    for inlinks, start, stop in inlink_chunks(index, entities):
        _sweep(inlinks.offsets, inlinks.values, start, stop, first_row, counts)
    return counts


@kernel
def _sweep(offsets: Array, sources: Array, start: int, stop: int, first_row: int, counts: Array) -> None:
    """Count what each list from `first_row` on shares with each earlier list that is a column.

    The inlinks are grouped by block. Within one, each is chained to the last column's of the same source.
    Positions keep rising from block to block, so a stale head is known as such and needs no clearing.
    """
    ends = np.zeros((stop - start >> _BLOCK_BITS) + 2, np.uint32)
    for source in sources:
        ends[(source - start >> _BLOCK_BITS) + 1] += 1
    for later in range(1, len(ends)):
        ends[later] += ends[later - 1]
    links = np.empty((len(sources), 2), np.int32)
    for member in range(len(offsets) - 1):
        for source in sources[offsets[member] : offsets[member + 1]]:
            block = np.uint32(source - start >> _BLOCK_BITS)
            links[ends[block], _MEMBER], links[ends[block], _CHAIN] = member, (source - start) & _BLOCK - 1
            ends[block] += 1

    heads, oldest = np.full(min(_BLOCK, stop - start), -1, np.int32), 0
    for end in ends[:-1]:
        for at in range(oldest, end):
            member, slot = links[at, _MEMBER], np.uint32(links[at, _CHAIN])
            links[at, _CHAIN] = earlier = heads[slot]
            heads[slot] = at if member < counts.shape[1] else earlier
            while earlier >= oldest and member >= first_row:
                counts[member - first_row, links[earlier, _MEMBER]] += 1
                earlier = links[earlier, _CHAIN]
        oldest = end
