"""The front door of a stored corpus. Its methods import what they need, since much of that loads Numba."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from kbindex import Index
from kbindex.errors import CorpusError, DocumentError, QueryError

from ..documents.records import Analysed, Failure, Identifier, Record
from ..documents.sources import DocumentStream
from ..documents.texts import Texts, as_records
from ..options.base import DEFAULT_TOP
from ..options.search import EVERYTHING, SearchFilter, SearchOptions
from ..results.corpus import Added, CorpusInfo, DuplicateGroup, Matrix, Reindexed, Removed
from ..results.display import Hits
from ..results.search import Hit

if TYPE_CHECKING:
    from .search.searcher import Searcher
    from .storage.snapshot import Snapshot

File = str | os.PathLike[str]
Progress = Callable[[int, int], None]  # told how much is done, and how much there is

DUPLICATE_THRESHOLD = 0.9
NOT_STORED = "not in the corpus; `kbindex corpus show` lists the ids"
_SHOWN_AT_ONCE = 64


class Corpus:
    """Documents, analysed once and kept in a folder. Each call sees the corpus as it is at that moment.

    `Engine.corpus(folder)` gives one. Without an index, only `info`, `show` and `remove` work.
    """

    def __init__(self, folder: File, index: Index | None = None) -> None:
        self.folder = Path(folder)
        self._index = index
        self._last_searcher: Searcher | None = None

    def __reduce__(self) -> tuple[type["Corpus"], tuple[Path, Index | None]]:
        return Corpus, (self.folder.absolute(), self._index)

    @property
    def index(self) -> Index:
        """The index that the corpus was opened with."""
        if self._index is None:
            raise QueryError(f"{self.folder}: this needs an index; open the corpus with `Engine.corpus`")
        return self._index

    def add(
        self,
        documents: Texts,
        *,
        prefix: str = "",
        on_failure: Callable[[Failure], None] | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Added:
        """Store the documents that are new or changed, making the corpus if need be.

        A document with no id and no file, such as a bare string, gets an id made from its text.

        Args:
            documents: Texts, records, or the result of `read_documents`.
            prefix: Put before every id.
            on_failure: Called with each document that fails. Without it, the others are stored and then
                the first failure is raised.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.

        Returns:
            How many documents were added, replaced, unchanged and so on.

        Example:
            >>> engine.corpus("notes").add([Record("flood", "The Elbe flooded Dresden.")]).added
            1
        """
        from . import writing

        first: list[Failure] = []

        def remember(failure: Failure) -> None:
            if not first:
                first.append(failure)

        records = as_records(documents)
        sources = documents.sources if isinstance(documents, DocumentStream) else ()
        analyser = partial(writing.analyser, workers=workers, scheduler=scheduler)
        added = writing.add(
            self.folder, self.index, records, analyser, on_failure or remember, prefix, sources
        )
        if first:
            raise DocumentError(
                f"{first[0].id}: {first[0].error} ({added.failed:,} failed; the rest are stored)"
            )
        return added

    def remove(self, ids: Iterable[Identifier]) -> Removed:
        """Erase documents.

        Args:
            ids: The ids of stored documents.

        Returns:
            How many were erased, and the ids that were not there.

        Example:
            >>> notes = engine.corpus("drafts")
            >>> _ = notes.add([Record("flood", "The Elbe flooded Dresden.")])
            >>> notes.remove(["flood", "drought"])
            Removed(removed=1, missing=('drought',))
        """
        from . import writing

        if isinstance(ids, str):
            raise TypeError("ids must be several, not one str; put it in a list")
        return writing.remove(self.folder, ids)

    def reindex(
        self,
        *,
        drop_names: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Reindexed:
        """Analyse the stored texts with this index. A run that is cut short changes nothing, and resumes.

        The corpus keeps its extra and blocked names, unless the engine has others.

        Args:
            drop_names: Whether to do without the extra and blocked names that the corpus keeps.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.
            progress: Called with how much is done, and how much there is.

        Returns:
            How many documents were analysed again, and how many were up to date.

        Example:
            >>> corpus.reindex()
            Reindexed(reindexed=0, unchanged=6)
        """
        from . import writing

        analyser = partial(writing.analyser, workers=workers, scheduler=scheduler)
        return writing.reindex(self.folder, self.index, analyser, progress or _quiet, drop_names)

    def info(self) -> CorpusInfo:
        """Describe the corpus.

        Returns:
            Its size, what it was analysed with, and whether that matches the index.

        Example:
            >>> corpus.info().documents
            6
        """
        from .storage.header import FORMAT_VERSION

        with self._reading() as snapshot:
            return CorpusInfo(
                folder=str(self.folder),
                documents=len(snapshot),
                words=snapshot.word_count(),
                bytes=_size(self.folder),
                format_version=FORMAT_VERSION,
                mismatch=self._mismatch(),
                **asdict(snapshot.header),
            )

    def ids(self) -> list[Identifier]:
        """List the stored documents.

        Returns:
            Their ids, in the order in which they were stored.

        Example:
            >>> corpus.ids()[:2]
            ['mad-cow', 'farm-outbreak']
        """
        with self._reading() as snapshot:
            return snapshot.ids(snapshot.live_rows())

    def show(self, id: Identifier) -> Record:
        """Read a stored document.

        Args:
            id: The id of a stored document.

        Returns:
            Its id and text. An id that is not there raises `DocumentError`.

        Example:
            >>> corpus.show("mad-cow").text[:21]
            'Britain has confirmed'
        """
        (found,) = self.show_many([id])
        if isinstance(found, Failure):
            raise DocumentError(f"{id}: {found.error}")
        return found

    def show_many(self, ids: Iterable[Identifier]) -> Iterator[Record | Failure]:
        """Read stored documents, in the order of their ids.

        Args:
            ids: The ids of stored documents.

        Returns:
            A record for each id, or a `Failure` if it is not there.

        Example:
            >>> [type(found).__name__ for found in corpus.show_many(["hubble", "drought"])]
            ['Record', 'Failure']
        """
        names = iter(ids)
        while True:
            batch = list(islice(names, _SHOWN_AT_ONCE))
            with self._reading() as snapshot:  # which is not held while the caller works
                rows = zip(batch, map(snapshot.row_of, batch), strict=True)
                found = [
                    Failure(name, NOT_STORED) if row is None else snapshot.record(row) for name, row in rows
                ]
            if not found:
                return
            yield from found

    def search(
        self,
        text: str,
        *,
        top: int = DEFAULT_TOP,
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
    ) -> tuple[Hit, ...]:
        """Find the stored documents that are nearest to a text.

        Args:
            text: Any text.
            top: The most hits to give.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.

        Returns:
            The hits, the best first, each with a score from 0 to 1 and its best passage.

        Example:
            >>> corpus.search("The Hubble Telescope", top=1)[0].id
            'hubble'
        """
        (found,) = self.search_many([text], top=top, only=only, explain=explain, exhaustive=exhaustive)
        if isinstance(found, Failure):
            raise DocumentError(f"the query: {found.error}")
        return Hits(found.result)

    def search_by_id(
        self,
        id: Identifier,
        *,
        top: int = DEFAULT_TOP,
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
    ) -> tuple[Hit, ...]:
        """Search with a stored document.

        Args:
            id: The id of a stored document.
            top: The most hits to give.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.

        Returns:
            The hits, the best first. The document itself is the first if it passes `only`.

        Example:
            >>> [hit.id for hit in corpus.search_by_id("elbe-flood", top=2)]
            ['elbe-flood', 'yangtze-flood']
        """
        return Hits(self._searcher().by_id(id, SearchOptions.of(locals())))

    def search_many(
        self,
        documents: Texts,
        *,
        top: int = DEFAULT_TOP,
        only: SearchFilter = EVERYTHING,
        explain: bool = False,
        exhaustive: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Iterator[Analysed[tuple[Hit, ...]] | Failure]:
        """Search with many texts. Workers analyse them, and this process ranks.

        Args:
            documents: Texts, records, or the result of `read_documents`.
            top: The most hits to give.
            only: Filters that each hit must pass.
            explain: Whether to say what each score is made of.
            exhaustive: Whether to score every document, not just the likely ones. It is slow.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.

        Returns:
            Each query's id and hits, or a `Failure`, in the order of the queries.

        Example:
            >>> [found.result[0].id for found in corpus.search_many(["Hubble", "The Elbe"])]
            ['hubble', 'elbe-flood']
        """
        searcher = self._searcher()
        queries = searcher.analyse(as_records(documents), workers, scheduler)
        return searcher.each(queries, SearchOptions.of(locals()))

    def _searcher(self) -> "Searcher":
        from .search.searcher import Searcher

        index, searcher = self._matching(), self._last_searcher
        if searcher is None or searcher.index.fingerprint != index.fingerprint:
            searcher = self._last_searcher = Searcher(self.folder, index)
        return searcher

    def duplicates(
        self,
        *,
        threshold: float = DUPLICATE_THRESHOLD,
        exact: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> tuple[DuplicateGroup, ...]:
        """Find documents that are nearly the same.

        Args:
            threshold: The least similarity that joins two documents.
            exact: Whether to score all pairs, not just those that share many words.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.
            progress: Called with how much is done, and how much there is.

        Returns:
            Groups in which each document scores `threshold` or more with another.

        Example:
            >>> notes = engine.corpus("copies")
            >>> _ = notes.add(Record(name, "The Elbe flooded Dresden.") for name in ("a", "b"))
            >>> [(group.id, group.duplicates[0].id) for group in notes.duplicates()]
            [('a', 'b')]
        """
        from .comparing.duplicates import duplicates
        from .comparing.scoring import Scorer

        with self._reading(index := self._matching()) as snapshot:
            scorer = Scorer(snapshot, index, workers, scheduler, progress or _quiet)
            return duplicates(scorer, threshold, exact)

    def matrix(
        self,
        out: File | None = None,
        *,
        top: int | None = None,
        heat_map: File | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Matrix:
        """Write the similarity of all pairs of documents to a file.

        Args:
            out: A file whose name ends in .npy, .parquet or .csv.
            top: Write only each document's nearest others, this many.
            heat_map: An image file to draw the scores in.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.
            progress: Called with how much is done, and how much there is.

        Returns:
            The numbers of documents and of scores, and the files that were written.

        Example:
            >>> corpus.matrix("nearest.csv", top=2).scores
            12
        """
        from .comparing.matrix import write_matrix
        from .comparing.scoring import Scorer

        with self._reading(index := self._matching()) as snapshot:
            scorer = Scorer(snapshot, index, workers, scheduler, progress or _quiet)
            return write_matrix(scorer, Path(out) if out else None, top, Path(heat_map) if heat_map else None)

    def _matching(self) -> Index:
        """The index with the names that the corpus keeps."""
        from .storage.header import Header
        from .storage.names import matching

        index = self.index
        return matching(self.folder, Header.read(self.folder), index)

    def _mismatch(self) -> str | None:
        try:
            if self._index is not None:
                self._matching()
        except CorpusError as error:
            return str(error).removeprefix(f"{self.folder}: ")
        return None

    def _reading(self, index: Index | None = None) -> "AbstractContextManager[Snapshot]":
        from .storage.snapshot import reading

        return reading(self.folder, index)


def _quiet(done: int, total: int) -> None:
    pass


def _size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a writer may be at work
                size += Path(parent, name).stat().st_size
    return size
