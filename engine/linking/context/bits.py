"""Finding the bits of a 64-bit word within a kernel."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from kbindex.util.jit import leaf

ONE = np.uint64(1)


def _population_count(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


_bit_count: Any = intrinsic(_population_count)  # as `int.bit_count`, which Numba lacks


@leaf
def lowest_bit(word: np.uint64) -> int:
    """The position of the lowest bit that is set."""
    return int(np.int64(_bit_count(~word & (word - ONE))))
