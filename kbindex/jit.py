"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def leaf(function: Function) -> Function:
    """A kernel that allocates nothing. It counts no references, which an inner loop cannot afford."""
    options: dict[str, Any] = {"_nrt": False}
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))
