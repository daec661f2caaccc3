"""The inlinks that hubs share with each other and with smaller entities, counted with bits.

For a block of sources, each hub has a bit for each source, so two hubs are compared 64 sources at a time.
Each source also has a bit for each hub, so a smaller entity reads off the hubs that its sources link to.
"""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from kbindex import Index
from kbindex.arrays import Array, Ragged
from kbindex.jit import kernel, leaf

from .bits import ONE, bit_count, lowest_bit

LEAST_SHARE, LEAST_INLINKS = 1 / 256, 4096  # of all pages, and in number, that link to a hub
MOST_HUBS = 2048  # their pairs take 16 MB

_BLOCK = 1 << 15  # source ids, so few that their bits stay in the processor's cache
_WORD = np.uint64(64)
_UNKNOWN = -1

_hubs: WeakKeyDictionary[Index, "Hubs"] = WeakKeyDictionary()


def hubs_of(index: Index) -> "Hubs":
    """The hubs of an index, found once."""
    if index not in _hubs:
        _hubs[index] = Hubs(index.columns["indegree"])
    return _hubs[index]


class Hubs:
    """The entities with the most inlinks. The same ones meet in most texts, so their counts are kept."""

    def __init__(self, indegree: Array) -> None:
        self.least_inlinks = max(int(LEAST_SHARE * len(indegree)), LEAST_INLINKS)
        sizes = np.sort(indegree[indegree >= self.least_inlinks])
        if len(sizes) > MOST_HUBS:
            self.least_inlinks = int(sizes[-MOST_HUBS - 1]) + 1
        self._entities = np.flatnonzero(indegree >= self.least_inlinks)
        self._pairs = np.full((len(self._entities),) * 2, _UNKNOWN, np.int32)

    def shared(
        self, entities: Array, is_hub: Array, wanted: Array, stretches: Iterable[tuple[Ragged, int, int]]
    ) -> Array:
        """For each entity and each hub among them, the inlinks that they share, where that is `wanted`.

        Each stretch holds the entities' inlinks within a range of source ids.
        """
        places = self._entities.searchsorted(entities[is_hub])
        known = self._pairs[np.ix_(places, places)]
        missing = wanted.copy()
        missing[is_hub] &= known == _UNKNOWN
        counts, as_bits = np.zeros(wanted.shape, np.int32), _packed(missing)
        for inlinks, start, stop in stretches if missing.any() else ():
            _count(inlinks.offsets, inlinks.values, start, stop, is_hub, as_bits, counts)
        known = np.where(missing[is_hub], counts[is_hub] + counts[is_hub].T, known)
        counts[is_hub] = self._pairs[np.ix_(places, places)] = (
            known  # at worst, another thread's are forgotten
        )
        return counts


def _packed(flags: Array) -> Array:
    """Each row as the bits of 64-bit words."""
    whole_words = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    return np.packbits(whole_words, axis=1, bitorder="little").view("<u8")


@kernel
def _count(
    offsets: Array, sources: Array, start: int, stop: int, is_hub: Array, wanted: Array, counts: Array
) -> None:
    """Count what each hub shares with the hubs before it, and each other entity with all of them."""
    cursors, hub_count = offsets[:-1].copy(), counts.shape[1]
    by_hub = np.empty((hub_count, _BLOCK // 64), np.uint64)
    by_source = np.empty((wanted.shape[1], _BLOCK), np.uint64)
    for low in range(start, stop, _BLOCK):
        by_hub.fill(0)
        by_source.fill(0)
        hub = 0
        for member in range(len(is_hub)):
            if is_hub[member]:
                rest = sources[cursors[member] : offsets[member + 1]]
                cursors[member] += _set_bits(rest, low, by_hub[hub], by_source[hub // 64], hub % 64)
                _compare_hubs(by_hub, hub, wanted[member], counts[member])
                hub += 1
        for member in range(len(is_hub)):
            if not is_hub[member]:
                rest = sources[cursors[member] : offsets[member + 1]]
                cursors[member] += _read_off(rest, low, by_source, wanted[member], counts[member])


@leaf
def _set_bits(sources: Array, low: int, of_hub: Array, by_source: Array, bit: int) -> int:
    """Enter a hub's sources up to the end of the block, and give their number."""
    for at in range(len(sources)):
        slot = np.uint64(sources[at] - low)
        if slot >= _BLOCK:
            return at
        of_hub[slot // _WORD] |= ONE << slot % _WORD
        by_source[slot] |= ONE << np.uint64(bit)
    return len(sources)


@leaf
def _compare_hubs(by_hub: Array, hub: int, wanted: Array, counts: Array) -> None:
    for other in range(hub):
        if wanted[other // 64] >> np.uint64(other % 64) & ONE:
            shared = np.uint64(0)
            for word in range(_BLOCK // 64):
                shared += bit_count(by_hub[hub, word] & by_hub[other, word])
            counts[other] += shared


@leaf
def _read_off(sources: Array, low: int, by_source: Array, wanted: Array, counts: Array) -> int:
    """Count the hubs of an entity's sources up to the end of the block, and give the number of those."""
    for at in range(len(sources)):
        slot = np.uint64(sources[at] - low)
        if slot >= _BLOCK:
            return at
        for word in range(len(wanted)):
            hubs = by_source[word, slot] & wanted[word]
            while hubs:
                counts[np.uint64(64 * word + lowest_bit(hubs))] += 1
                hubs &= hubs - ONE
    return len(sources)
