"""The best rows by a weighted sum of their scores, in one pass that writes nothing for the others."""

from collections.abc import Sequence

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

_BLOCK = 512  # rows; most such blocks have none that leads
_LOW, _HALF = np.uint64(0xFFFFFFFF), np.uint64(32)


def leaders(
    parts: Array, weights: Sequence[float], allowed: Array, top: int, positive: bool = False
) -> Array:
    """The best first, and of equals the earliest. `parts` has a float32 row for each weight, none negative.

    With `positive`, a row whose sum is 0 is left out.
    """
    heap, sums = np.zeros(min(top, len(allowed)), np.uint64), np.empty(_BLOCK, np.float32)
    factors = np.array(weights[: len(parts)], np.float32)
    if len(heap):
        _sift(parts, factors, allowed, int(positive), sums, sums.view(np.uint32), heap)
    return np.asarray(_LOW - (np.sort(heap[heap > 0])[::-1] & _LOW), np.int64)


@leaf
def _sift(
    parts: Array, weights: Array, allowed: Array, least: int, sums: Array, bits: Array, heap: Array
) -> None:
    """An entry of the heap has a sum's bits, which order as the sums do, and then the row's, inverted."""
    for start in range(0, len(allowed), _BLOCK):
        is_allowed = allowed[start : start + _BLOCK]
        sums[:] = 0
        for part in range(len(weights)):
            weight, values = weights[part], parts[part, start : start + _BLOCK]
            if weight != 0:
                for row in range(len(values)):
                    sums[row] += weight * values[row]
        reaching = 0
        for row in range(len(is_allowed)):  # with no branch, this takes many rows at once
            reaching += (bits[row] >= least) & is_allowed[row]
        for row in range(len(is_allowed) if reaching else 0):
            if (bits[row] >= least) & is_allowed[row]:
                _replace_least(heap, np.uint64(bits[row]) << _HALF | _LOW - np.uint64(start + row))
                if heap[0]:
                    least = int(np.int64(heap[0] >> _HALF)) + 1


@leaf
def _replace_least(heap: Array, entry: np.uint64) -> None:
    at, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= entry:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = entry
