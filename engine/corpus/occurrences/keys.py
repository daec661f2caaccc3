"""Look up millions of hashes among millions. Binary search would miss the processor's cache at every step."""

import numpy as np

from kbindex.util.arrays import Array, offsets_of, run_starts
from kbindex.util.jit import leaf


class KeySet:
    """Distinct hashes in order, with a directory of where each value of their highest bits begins."""

    def __init__(self, keys: Array) -> None:
        keys = np.sort(keys.astype(np.uint64, copy=False))
        self.keys: Array = keys[run_starts(keys)]
        bits = max(len(self.keys).bit_length() - 1, 1)
        self._shift = np.uint64(64 - bits)
        sizes = np.bincount((self.keys >> self._shift).view(np.int64), minlength=1 << bits)
        self._starts = offsets_of(sizes).astype(np.uint32)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Array) -> Array:
        """The place of each key, or -1."""
        places = np.empty(len(keys), np.int32)
        _find(self.keys, self._starts, self._shift, np.array(keys, np.uint64), places)
        return places


@leaf
def _find(ordered: Array, starts: Array, shift: np.uint64, keys: Array, places: Array) -> None:
    # The first pass has no branch, so that the processor can wait for many misses at once.
    for at in range(len(keys)):
        places[at] = starts[keys[at] >> shift]
    for at in range(len(keys)):
        place = places[at]
        while place < len(ordered) and ordered[place] < keys[at]:
            place += 1
        places[at] = place if place < len(ordered) and ordered[place] == keys[at] else -1
