"""A text's terms, token by token."""

import numpy as np

from kbindex.names.terms import NO_TERM, Terms
from kbindex.util.arrays import Array


def token_keys(terms: Terms) -> Array:
    """The key of each token's term, or `NO_TERM`."""
    return np.append(terms.keys, np.uint64(NO_TERM))[terms.of_token]
