"""The inlinks that hubs share with any entity, counted without walking the hubs' own lists again.

A table gives the few hubs that each page links to, so an entity's inlinks alone yield its count with
every hub. The same hubs meet in most texts, so their counts with each other are kept. So are their counts
with the next largest entities, which hold most of the remaining inlinks.
"""

from weakref import proxy

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, positions
from kbindex.util.jit import kernel, leaf
from kbindex.util.locks import cached_property

from .caching import cached_on_owner
from .inlink_chunks import inlink_chunks

LEAST_INLINKS = 1024
MOST_HUBS = 2048  # their pairs take 16 MB
MOST_RUNNERS_UP = 16_384  # the next largest entities; each takes 4 KB once it is met
MOST_ENTRIES = 50_000_000  # of the table, at two bytes each
WORTH_A_TABLE = 2  # building the table costs about as much as reading every hub's inlinks this many times
_RUNNER_UP_RATIO = 8  # a runner-up may have this many times fewer inlinks than a hub needs
_CACHE_PRESSURE = 20  # reading this many hubs' inlinks side by side doubles the cost of each


@cached_on_owner
def hubs_of(index: Index) -> "Hubs":
    """The hubs of an index. They refer to it weakly, so that it closes as soon as its last user drops it."""
    return Hubs(proxy(index), LEAST_INLINKS)


class Hubs:
    """The entities with the most inlinks, ranked from the largest."""

    def __init__(self, index: Index, least_inlinks: int) -> None:
        self._index, indegree = index, index.columns["indegree"]
        large = np.flatnonzero(indegree >= least_inlinks)
        large = large[np.argsort(~indegree[large], kind="stable")][:MOST_HUBS]
        self._entities = large[indegree[large].cumsum() <= MOST_ENTRIES]
        self._entries, self._walked = int(indegree[self._entities].sum()), 0
        self._least_inlinks = least_inlinks
        self._ranks = np.append(self._entities.argsort(), -1)  # of the hubs in order of id, then of no hub
        self._ids = np.sort(self._entities)
        self._pairs = np.zeros((len(self._entities),) * 2, np.int32)  # each hub with the larger ones
        self._counted = np.zeros(len(self._entities), np.bool_)

    def ranks(self, entities: Array) -> Array:
        """Each entity's rank, or -1 if it is no hub.

        All get -1 until reading hubs' inlinks has cost this process as much as building the table would.
        """
        sizes, ranks = self._index.indegree[entities], np.full(len(entities), -1)
        large = np.flatnonzero(sizes >= self._least_inlinks)
        self._walked += int(sizes[large].sum() * (1 + len(large) / _CACHE_PRESSURE))
        if len(large) and self._walked >= WORTH_A_TABLE * self._entries:
            ranks[large] = self._ranks[positions(self._ids, entities[large])]
        return ranks

    def with_each_other(self, ranks: Array) -> Array:
        """The inlinks that each two of these hubs share, in the row of the smaller. The rest is zeros."""
        for rank in ranks[~self._counted[ranks]].tolist():
            row = np.zeros(len(self._entities), np.int32)
            _count(*self._table, self._index.inlinks(self._entities[rank]), rank, row)
            self._pairs[rank], self._counted[rank] = row, True
        counts = np.empty((len(ranks), len(ranks)), np.int32)
        _gather(self._pairs, ranks, ranks, np.arange(len(ranks)), counts)
        return counts

    def with_others(self, entities: Array, ranks: Array) -> Array:
        """The inlinks that each entity shares with each of these hubs."""
        runners_up, kept, is_kept = self._runners_up
        rows, counts = positions(runners_up, entities), np.empty((len(entities), len(ranks)), np.int32)
        is_large = rows < len(runners_up)
        large, small = is_large.nonzero()[0], (~is_large).nonzero()[0]
        if len(new := rows[large][~is_kept[rows[large]]]):
            kept[new] = self._count_all(runners_up[new], np.arange(len(self._entities)))
            is_kept[new] = True
        _gather(kept, rows[large], ranks, large, counts)
        counts[small] = self._count_all(entities[small], ranks)
        return counts

    def _count_all(self, entities: Array, ranks: Array) -> Array:
        counts = np.zeros((len(entities), len(ranks)), np.int32)
        for inlinks, _, _ in inlink_chunks(self._index, entities):
            _count_each(*self._table, inlinks.offsets, inlinks.values, len(self._entities), ranks, counts)
        return counts

    @cached_property
    def _runners_up(self) -> tuple[Array, Array, Array]:
        """Their ids in order, the counts of each with every hub, and whether those have been made."""
        indegree = self._index.columns["indegree"]
        large = np.flatnonzero(indegree >= self._least_inlinks // _RUNNER_UP_RATIO)
        large = np.setdiff1d(large[indegree[large] <= np.iinfo(np.uint16).max], self._entities)
        large = np.sort(large[np.argsort(~indegree[large], kind="stable")][:MOST_RUNNERS_UP])
        return large, np.zeros((len(large), len(self._entities)), np.uint16), np.zeros(len(large), np.bool_)

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """Page `i` links to the hubs `ranks[offsets[i]:offsets[i + 1]]`, the largest first."""
        offsets, ranks = np.zeros(len(self._index) + 1, np.uint32), np.zeros(self._entries + 1, np.uint16)
        for inlinks, start, stop in inlink_chunks(self._index, self._entities):
            _transpose(inlinks.offsets, inlinks.values, start, stop, offsets, ranks)
        return offsets, ranks


@leaf
def _gather(table: Array, rows: Array, columns: Array, places: Array, counts: Array) -> None:
    """`counts[places] = table[rows][:, columns]`, without copying whole rows."""
    for at in range(len(rows)):
        row, own = table[rows[at]], counts[places[at]]
        for across in range(len(columns)):
            own[across] = row[np.uint32(columns[across])]


@leaf
def _transpose(bounds: Array, sources: Array, start: int, stop: int, offsets: Array, ranks: Array) -> None:
    for source in sources:
        offsets[source + 1] += 1
    end = offsets[start]
    for source in range(start, stop):  # point at each row's start; filling the row moves that to its end
        offsets[source + 1], end = end, end + offsets[source + 1]
    for rank in range(len(bounds) - 1):
        for source in sources[bounds[rank] : bounds[rank + 1]]:
            ranks[offsets[source + 1]] = rank
            offsets[source + 1] += 1


@leaf
def _count(offsets: Array, ranks: Array, sources: Array, limit: int, counts: Array) -> int:
    """Count the links from the sources to each hub whose rank is under `limit`."""
    fetched = 0
    for first in range(0, len(sources), 64):
        # Prefetch 64 rows. The sum is returned only so that the compiler does not drop these reads.
        for source in sources[first : first + 64]:
            fetched += ranks[offsets[source]] + ranks[offsets[source + 1]]
        for source in sources[first : first + 64]:
            for rank in ranks[offsets[source] : offsets[source + 1]]:
                if rank >= limit:
                    break
                counts[rank] += 1
    return fetched


@kernel
def _count_each(
    offsets: Array, ranks: Array, bounds: Array, sources: Array, hubs: int, wanted: Array, counts: Array
) -> int:
    row, fetched = np.empty(hubs, np.int32), 0
    for entity in range(len(counts)):
        row.fill(0)
        fetched += _count(offsets, ranks, sources[bounds[entity] : bounds[entity + 1]], hubs, row)
        for column, rank in enumerate(wanted):
            counts[entity, column] += row[rank]
    return fetched
