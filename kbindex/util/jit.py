"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import config, njit
from numba.core.compiler_lock import global_compiler_lock

from .kernel_cache import KernelCache
from .locks import hold_over_forks

Function = TypeVar("Function", bound=Callable[..., Any])

hold_over_forks(global_compiler_lock)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return _compiled(function)


def leaf(function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip the reference counting that slows an inner loop."""
    return _compiled(function, _nrt=False)


def _compiled(function: Function, **options: Any) -> Function:
    if config.DISABLE_JIT:
        return function
    options["no_cfunc_wrapper"] = True  # kernels are not called from C, and compile sooner without it
    compiled: Any = njit(nogil=True, error_model="numpy", **options)(function)
    compiled._cache = KernelCache(function)  # `cache=True` cannot read a read-only installation
    return cast(Function, compiled)
