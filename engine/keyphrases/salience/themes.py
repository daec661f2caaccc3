"""How near each term of a text is to the rest of it."""

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel


@kernel
def closeness_to_themes(vectors: Array, rows: Array, weights: Array, bounds: Array) -> Array:
    """Text `i` has the terms `bounds[i]:bounds[i + 1]`, and its theme is their vectors' weighted sum."""
    closeness, theme = np.zeros(len(rows)), np.zeros(vectors.shape[1])
    for text in range(len(bounds) - 1):
        theme[:] = 0
        for term in range(bounds[text], bounds[text + 1]):
            vector, weight = vectors[rows[term]], weights[term]
            for axis in range(len(theme)):
                theme[axis] += weight * vector[axis]
        for term in range(bounds[text], bounds[text + 1]):
            vector, weight, total = vectors[rows[term]], weights[term], 0.0
            # Leave each term out of the theme that it is compared with, or this would only count it again.
            for axis in range(len(theme)):
                total += vector[axis] * (theme[axis] - weight * vector[axis])
            closeness[term] = total
    return closeness
