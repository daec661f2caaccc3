"""Keep what is derived from an index on that index, so that the two are freed together."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_on_owner(function: Function) -> Function:
    """Like `functools.cache`, but the results are kept on the function's first argument."""

    @wraps(function)
    def cached(owner: object, *arguments: object) -> Any:
        results, key = vars(owner).setdefault("_derived", {}), (function, arguments)
        return results[key] if key in results else results.setdefault(key, function(owner, *arguments))

    return cast(Function, cached)
