"""The keys under which names are indexed: a name's only token, or its rarest pair of adjacent tokens.

A text can hold a name only if it holds the name's key, so the keys of a text select the few
names worth searching it for.
"""

import numpy as np

from ..util.arrays import Array
from ..util.jit import kernel
from .tokens import extend_hash


@kernel
def token_and_pair_keys(hashes: Array) -> Array:
    """Row 0: the key of each token. Row 1: the key of the pair that it ends, with 0 for the first."""
    keys = np.zeros((2, len(hashes)), np.uint64)
    for token in range(len(hashes)):
        keys[0, token] = extend_hash(np.uint64(0), hashes[token])
        if token:
            keys[1, token] = extend_hash(keys[0, token - 1], hashes[token])
    return keys


def key_bytes(keys: Array) -> list[bytes]:
    """Keys as LMDB takes them: big-endian, so that byte order is numeric order."""
    return keys.astype(">u8").view("V8").tolist()  # type: ignore[no-any-return]
