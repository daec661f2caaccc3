"""An array with a row for each document."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from kbindex.util.arrays import Array


class DocumentArray(np.ndarray):
    """A NumPy array whose rows are the documents in `ids`. What is computed from it has no ids."""

    ids: tuple[str | int, ...]

    @classmethod
    def of(cls, values: Array, ids: Iterable[str | int]) -> Self:
        array = values.view(cls)
        array.ids = tuple(ids)
        return array

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        return array[()] if return_scalar else array

    def __reduce__(self) -> Any:
        plain = np.asarray(self)
        return (self.of, (plain, self.ids)) if hasattr(self, "ids") else plain.__reduce__()
