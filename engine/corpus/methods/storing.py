"""Put documents into a corpus, take them out, and read them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path

from kbindex.errors import CorpusError, DocumentError, QueryError

from ...documents.records import Failure, Identifier, Record
from ...documents.sources import DocumentStream
from ...documents.texts import Texts, as_records
from ...results.corpus import Added, CorpusInfo, Reindexed, Removed
from .base import CorpusFolder, Progress, quiet

NOT_STORED = "not in the corpus; `kbindex corpus show` lists the ids"
_SHOWN_AT_ONCE = 64


class Storing(CorpusFolder):
    def add(
        self,
        documents: Texts,
        *,
        prefix: str = "",
        prune: bool = False,
        on_failure: Callable[[Failure], None] | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
    ) -> Added:
        """Store the documents that are new or changed, making the corpus if need be.

        A document with no id and no file, such as a bare string, gets an id made from its text.

        Args:
            documents: Texts, records, or the result of `read_documents`.
            prefix: Put before every id.
            prune: Erase the documents that the folders and files of `read_documents` no longer have.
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
        from .. import writing

        records = as_records(documents)
        sources = documents.sources if isinstance(documents, DocumentStream) else ()
        analyser = partial(writing.analyser, workers=workers, scheduler=scheduler)
        if prune and not any(source.file for source in sources):
            raise QueryError("`prune=True` needs a folder or a file to compare the corpus with; give one")
        return _reporting(
            on_failure,
            lambda report: writing.add(
                self.folder, self.index, records, analyser, report, prefix, sources, prune
            ),
        )

    def update(
        self,
        *,
        prune: bool = False,
        on_failure: Callable[[Failure], None] | None = None,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Added:
        """Read the folders and files that were added again, as they were read then, and store what changed.

        A folder that is missing, empty or not mounted is a failure, and keeps its documents.

        Args:
            prune: Erase the documents whose files or rows are gone.
            on_failure: As for `add`.
            workers: How many processes do the work. None means one for each core.
            scheduler: The address of a Dask scheduler, to work on its cluster.
            progress: Called with how many files are done, and how many there are.

        Returns:
            How many documents were added, replaced, unchanged and so on.

        Example:
            >>> from pathlib import Path
            >>> Path("inbox").mkdir()
            >>> _ = Path("inbox/flood.txt").write_text("The Elbe flooded Dresden.")
            >>> letters = engine.corpus("letters")
            >>> _ = letters.add(read_documents("inbox"))
            >>> _ = Path("inbox/drought.txt").write_text("The Rhine ran low.")
            >>> letters.update()
            Added(added=1, replaced=0, unchanged=1, failed=0, removed=0)
        """
        from .. import writing

        analyser = partial(writing.analyser, workers=workers, scheduler=scheduler)
        return _reporting(
            on_failure,
            lambda report: writing.update(
                self.folder, self.index, analyser, report, prune, progress or quiet
            ),
        )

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
        from .. import writing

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
        from .. import writing

        analyser = partial(writing.analyser, workers=workers, scheduler=scheduler)
        return writing.reindex(self.folder, self.index, analyser, progress or quiet, drop_names)

    def info(self) -> CorpusInfo:
        """Describe the corpus.

        Returns:
            Its size, what it was analysed with, and whether that matches the index.

        Example:
            >>> corpus.info().documents
            6
        """
        with self._reading() as snapshot:
            return CorpusInfo(
                folder=str(self.folder),
                documents=len(snapshot),
                words=snapshot.word_count(),
                bytes=_size(self.folder),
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
            Its id, text and fields. An id that is not there raises `DocumentError`.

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
        if isinstance(ids, str):
            raise TypeError("ids must be several, not one str; put it in a list")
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

    def _mismatch(self) -> str | None:
        try:
            if self._index is not None:
                self._matching()
        except CorpusError as error:
            return str(error).removeprefix(f"{self.folder}: ")
        return None


def _reporting(
    on_failure: Callable[[Failure], None] | None, write: Callable[[Callable[[Failure], None]], Added]
) -> Added:
    """With no one to report failures to, the first is raised once the rest is stored."""
    first: list[Failure] = []

    def remember(failure: Failure) -> None:
        if not first:
            first.append(failure)

    added = write(on_failure or remember)
    if first:
        raise DocumentError(f"{first[0].id}: {first[0].error} ({added.failed:,} failed; the rest are stored)")
    return added


def _size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a writer may be at work
                size += Path(parent, name).stat().st_size
    return size
