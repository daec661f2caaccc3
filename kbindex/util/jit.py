"""The one way in which hot loops are compiled."""

import gc
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from numba import config, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from .kernel_cache import KernelCache
from .locks import hold_over_forks

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

hold_over_forks(global_compiler_lock)

# Requests hides this as spaCy imports it, but a compilation in another thread puts the old filters back.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    return _compiled(function)


def leaf(function: Function) -> Function:
    """A kernel that allocates nothing. It counts no references, which an inner loop cannot afford."""
    return _compiled(function, _nrt=False)


def _compiled(function: Function, **options: bool) -> Function:
    if config.DISABLE_JIT:
        return function
    compiled = _Kernel(function, targetoptions=_OPTIONS | options)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many lasting objects, which the garbage collector would walk again and again."""
    was_collecting = gc.isenabled()
    if was_collecting:  # else another thread may have paused it, and be just about to resume
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class _Kernel(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Numba would compile a kernel once more for each constant that another passes to it."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)

    def compile(self, sig: Any) -> Any:
        with collector_paused():
            return super().compile(sig)
