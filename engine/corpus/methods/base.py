"""What every method of a corpus starts from: its folder, its index, and a view of its documents."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kbindex import Index
from kbindex.errors import QueryError

if TYPE_CHECKING:
    from ..search.views import Viewer
    from ..storage.snapshot import Snapshot

File = str | os.PathLike[str]
Progress = Callable[[int, int], None]  # told how much is done, and how much there is


class CorpusFolder:
    def __init__(self, folder: File, index: Index | None = None) -> None:
        self.folder = Path(folder)
        self._index = index
        self._last_viewer: Viewer | None = None

    def __reduce__(self) -> tuple[type[Self], tuple[Path, Index | None]]:
        return type(self), (self.folder.absolute(), self._index)

    @property
    def index(self) -> Index:
        """The index that the corpus was opened with."""
        if self._index is None:
            raise QueryError(f"{self.folder}: this needs an index; open the corpus with `Engine.corpus`")
        return self._index

    def _viewer(self) -> "Viewer":
        from ..search.views import Viewer

        index, viewer = self._matching(), self._last_viewer
        if viewer is None or viewer.index.fingerprint != index.fingerprint:
            viewer = self._last_viewer = Viewer(self.folder, index)
        return viewer

    def _matching(self) -> Index:
        """The index with the names that the corpus keeps."""
        from ..storage.header import Header
        from ..storage.names import matching

        index = self.index
        return matching(self.folder, Header.read(self.folder), index)

    def _reading(self, index: Index | None = None) -> "AbstractContextManager[Snapshot]":
        from ..storage.snapshot import reading

        return reading(self.folder, index)


def quiet(done: int, total: int) -> None:
    pass


def viewer_of(corpus: CorpusFolder) -> "Viewer":
    """For the web page, which asks several questions of one view."""
    return corpus._viewer()


def refuse_sources(corpus: CorpusFolder, out: Path) -> None:
    """Refuse to write over a file that a corpus was read from, or where `update` would find a document."""
    from ..storage.entries import decoded

    with corpus._reading() as snapshot:
        sources = [Path(decoded(path)) for path, _, _ in snapshot.inputs()]
    for place in (out.resolve(), out.parent.resolve() / out.name):
        for source in filter(place.is_relative_to, sources):
            if place == source:
                raise QueryError(f"{out}: the corpus is read from this file; write to another")
            is_hidden = any(part.startswith(".") for part in place.relative_to(source).parts)
            if not is_hidden and not place.is_relative_to(corpus.folder.resolve()):
                raise QueryError(
                    f"{out}: the corpus is read from {source}, so `kbindex corpus update` would store this "
                    "file as a document; write it outside that folder"
                )
