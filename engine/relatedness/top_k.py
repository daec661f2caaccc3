"""Choose the highest values of an array without sorting it all."""

import numpy as np

from kbindex.util.arrays import Array


def top_k(values: Array, count: int) -> Array:
    """The positions of the `count` highest values, in ascending order. Of equals, the earliest wins."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    kept: Array = (values >= least).nonzero()[0]
    if surplus := len(kept) - count:
        kept = np.delete(kept, (values[kept] == least).nonzero()[0][-surplus:])
    return kept
