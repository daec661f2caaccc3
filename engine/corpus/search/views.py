"""A corpus as one query sees it. What is slow to open is kept for as long as the corpus stays the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property

from ..occurrences.census import Census
from ..occurrences.keeping import open_census
from ..storage.snapshot import Snapshot, reading
from .inverted import InvertedIndex
from .segments import FOLDER

Kept = TypeVar("Kept")


class CorpusIndex(InvertedIndex):
    """The inverted index, with the variants of each name joined across its documents."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._folder = snapshot.folder / FOLDER

    @cached_property
    def census(self) -> Census:
        return open_census(self._folder, self.segments, self.live)

    def linking_to(self, entities: Array) -> Array:
        """The rows with a variant that the linker missed count too, as they do in `corpus entities`."""
        return np.asarray(
            super().linking_to(entities) | self.census.unlinked_rows(self.census.of_entities(entities))
        )


@dataclass(frozen=True, slots=True)
class CorpusView:
    index: Index
    snapshot: Snapshot
    inverted: CorpusIndex
    _kept: dict[str, tuple[object, Any]] = field(repr=False)

    def kept(self, name: str, make: Callable[[], Kept], key: object = None) -> Kept:
        """What `make` gives. It is made again when the corpus changes, or when `name` gets another `key`."""
        found = self._kept.get(name)
        if found is None or found[0] != key:
            found = self._kept[name] = key, make()
        value: Kept = found[1]
        return value


class Viewer:
    def __init__(self, folder: Path, index: Index) -> None:
        self.folder, self.index = folder, index
        self._last: tuple[str, CorpusIndex, dict[str, tuple[object, Any]]] | None = None

    @contextmanager
    def open(self) -> Iterator[CorpusView]:
        """The corpus as it is at this moment."""
        with reading(self.folder, self.index) as snapshot:
            state = snapshot.state()
            if (last := self._last) is None or last[0] != state:
                last = self._last = state, CorpusIndex(snapshot), {}
            yield CorpusView(self.index, snapshot, *last[1:])
