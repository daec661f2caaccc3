"""Number 64-bit hashes in the order in which they first come."""

import numpy as np

from ..util.arrays import Array
from ..util.jit import leaf

_EMPTY = 0xFFFFFFFF


class Numbering:
    """A hash table with open addressing. Common keys come early, so they share the processor's cache."""

    def __init__(self) -> None:
        self._size = 0
        self._keys = np.empty(0, np.uint64)
        self._slots = np.empty(0, np.uint32)

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> Array:
        """By number."""
        return self._keys[: self._size]

    def __call__(self, keys: Array) -> tuple[Array, Array]:
        """The number of each key, and where among `keys` each new one first stands."""
        if self._size + len(keys) > len(self._keys):
            self._grow(1 << (self._size + len(keys)).bit_length())
        numbers, firsts = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
        new = _number(self._slots, self._keys, self._size, keys, numbers, firsts)
        self._size += new
        return numbers, firsts[:new]

    def _grow(self, room: int) -> None:
        known = self.keys
        self._size, self._keys = 0, np.empty(room, np.uint64)
        self._slots = np.full(2 * room, _EMPTY, np.uint32)
        self(known)


@leaf
def _number(slots: Array, known: Array, size: int, keys: Array, numbers: Array, firsts: Array) -> int:
    new, last = 0, len(slots) - 1
    for at in range(len(keys)):  # with no branch here, the processor fetches many slots at once
        numbers[at] = slots[np.int64(keys[at] >> np.uint64(1)) & last]
    for at in range(len(keys)):
        if numbers[at] != _EMPTY and known[numbers[at]] == keys[at]:
            continue
        slot = np.int64(keys[at] >> np.uint64(1)) & last
        while slots[slot] != _EMPTY and known[slots[slot]] != keys[at]:
            slot = (slot + 1) & last
        if slots[slot] == _EMPTY:
            slots[slot], known[size + new], firsts[new] = size + new, keys[at], at
            new += 1
        numbers[at] = slots[slot]
    return new
