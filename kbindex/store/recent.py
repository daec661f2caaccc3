"""A cache that is asked for many keys at once."""

from collections.abc import Callable, Iterable

import numpy as np

from ..util.arrays import Array
from ..util.locks import fork_safe_lock

SLOTS = 1 << 17  # a few common words and entities make most of the lookups in any text
_LOCK = fork_safe_lock()


class Recent:
    """Each key has one slot, which holds the last value that was read for it. Threads may share one."""

    def __init__(self, read: Callable[[Array], Iterable[bytes | None]]) -> None:
        self._read = read
        self._keys = np.arange(1, SLOTS + 1, dtype=np.uint64)  # none is in its own slot
        self._values = np.empty(SLOTS, object)

    def joined(self, keys: Array) -> bytes:
        """The values of those keys that have one, end to end."""
        keys = keys.astype(np.uint64)
        slots = (keys % SLOTS).astype(np.intp)
        with _LOCK:
            values, missed = self._values[slots], (self._keys[slots] != keys).nonzero()[0]
            if len(missed):
                keys, slots = keys[missed], slots[missed]
                values[missed] = fresh = np.fromiter(self._read(keys), object, len(keys))
                self._keys[slots] = slots + 1  # so that an interrupt leaves no key with another's value
                self._values[slots], self._keys[slots] = fresh, keys
        return b"".join(filter(None, values.tolist()))
