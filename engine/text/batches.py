"""Batches of about the same size, from items of any size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size_of: Callable[[Item], float], enough: int) -> Iterator[list[Item]]:
    """A batch ends with the item that brings its size to `enough`."""
    batch: list[Item] = []
    size = 0.0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= enough:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
