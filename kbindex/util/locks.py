"""Locks that a fork cannot leave held, and a cached property that takes none.

A forked child has only the thread that forked, so it would wait for ever for a lock that another one held.
"""

import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property", "fork_safe_lock", "hold_over_forks"]


def hold_over_forks(lock: Any) -> None:
    """Make each fork wait for a lock, so that the child finds it free and what it guards whole."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


def fork_safe_lock() -> threading.Lock:
    """A lock that lives as long as the process, so make one for a module, not for each object."""
    hold_over_forks(lock := threading.Lock())
    return lock


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property  # noqa: TID251
else:

    class cached_property:  # noqa: N801
        """Python 3.11's own holds one lock, shared by all instances, while it computes a value."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __set_name__(self, owner: type, name: str) -> None:
            self._name = name

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._name, self._compute(instance))
