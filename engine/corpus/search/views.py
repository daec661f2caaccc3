"""A corpus as one query sees it. What is slow to open is kept for as long as the corpus stays the same."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from kbindex import Index

from ..storage.snapshot import Snapshot, reading
from .inverted import InvertedIndex

Kept = TypeVar("Kept")


@dataclass(frozen=True, slots=True)
class CorpusView:
    index: Index
    snapshot: Snapshot
    inverted: InvertedIndex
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
        self._last: tuple[object, InvertedIndex, dict[str, tuple[object, Any]]] | None = None

    @contextmanager
    def open(self) -> Iterator[CorpusView]:
        """The corpus as it is at this moment."""
        with reading(self.folder, self.index) as snapshot:
            # The time tells a corpus from another of its size that was made in its place.
            state = snapshot.folder, snapshot.folder.stat().st_mtime_ns, snapshot.last_row, len(snapshot)
            if (last := self._last) is None or last[0] != state:
                last = self._last = state, InvertedIndex(snapshot), {}
            yield CorpusView(self.index, snapshot, *last[1:])
