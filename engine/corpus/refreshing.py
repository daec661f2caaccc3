"""Bring a corpus in line with folders and files: read what has changed, and prune what is gone."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from itertools import chain

from kbindex.errors import DocumentError

from ..documents.records import Failure, Record, Source
from ..results.corpus import Added
from .inputs import CorpusInput, Stamps, deleted_files, forget_unused, inputs_of, remember, remembered
from .storage.entries import encoded
from .updating import Analyse, OnFailure, Records, Update

_KEPT = "%r has lost files (%s in all), whose documents are kept; update with --prune to erase them"
_ALL_GONE = (
    "none of its stored files is left, and it has no new ones, so its documents are kept; "
    "bring the files back, or erase the documents with `kbindex corpus remove`"
)


@dataclass(frozen=True, slots=True)
class Refresh:
    """One run of `add` or `update`."""

    connection: sqlite3.Connection
    analyse: Analyse
    on_failure: OnFailure
    prune: bool

    def add(self, records: Records, sources: Sequence[Source], prefix: str) -> Added:
        inputs = inputs_of(sources, prefix)
        paths = {each.path for each in inputs}
        for before in remembered(self.connection) if self.prune else ():
            if before.path in paths and before.prefix == prefix:
                try:
                    before.check_mount()
                except DocumentError as error:
                    raise DocumentError(f"{before.path}: {error}") from None
        with self._transaction():  # first, so that `update` can finish a run that was cut short
            remember(self.connection, inputs)
        return self._read(records, sources, prefix, inputs, skipping=False)

    def update(self, progress: Callable[[int, int], None]) -> Added:
        """A file that several inputs hold is read as it was added by name, or else as it was added last."""
        with self._transaction():
            forget_unused(self.connection, only_missing=True)
        inputs = sorted(remembered(self.connection), key=lambda each: each.name is not None)[::-1]
        totals = [Added(0, 0, 0, 0)]
        for prefix in dict.fromkeys(each.prefix for each in inputs):
            streams = []
            for given in (each for each in inputs if each.prefix == prefix):
                try:
                    streams.append((given, given.open()))
                except DocumentError as error:
                    totals.append(self._failed(given, str(error)))
            sources = [source for _, stream in streams for source in stream.sources]
            claimed = set()
            for source in sources:
                source.skipped = source.file in claimed
                claimed.add(source.file)
            records = _reported(chain.from_iterable(stream for _, stream in streams), sources, progress)
            totals.append(
                self._read(records, sources, prefix, [given for given, _ in streams], skipping=True)
            )
        return _sum(totals)

    def _read(
        self,
        records: Records,
        sources: Sequence[Source],
        prefix: str,
        inputs: list[CorpusInput],
        skipping: bool,
    ) -> Added:
        update, stamps = Update(self.connection, prefix, self.prune), Stamps(self.connection, prefix)
        with self._transaction():
            for source in sources:
                if not source.skipped and (count := stamps.take(source, skipping)) is not None:
                    source.skipped = True
                    update.pass_over(source, count)
        totals = [update.run(records, self.analyse, self.on_failure, sources)]
        with self._transaction():
            stamps.keep()
            listed = {source.file for source in sources}
            filled = {source.folder for source in sources if source.skipped or source.records}
            for given in inputs if self.prune or skipping else ():
                if not (gone := list(deleted_files(self.connection, given, listed))):
                    continue
                if not self.prune:
                    logging.getLogger(__name__).warning(_KEPT, given.path, f"{len(gone):,}")
                elif given.name is None and given.path not in filled and not self._keeps_some(given, gone):
                    totals.append(self._failed(given, _ALL_GONE))
                else:
                    totals.append(Added(0, 0, 0, 0, removed=self._drop(gone, prefix, stamps)))
            forget_unused(self.connection, only_missing=True)
        return _sum(totals)

    def _keeps_some(self, folder: CorpusInput, gone: list[bytes]) -> bool:
        query = "SELECT DISTINCT file FROM origins WHERE folder = ? AND prefix = ?"
        stored = self.connection.execute(query, (encoded(folder.path), encoded(folder.prefix)))
        return not {file for (file,) in stored} <= set(gone)

    def _drop(self, files: list[bytes], prefix: str, stamps: Stamps) -> int:
        self.connection.executemany(
            "DELETE FROM stamps WHERE key = ?", [(stamps.key(file),) for file in files]
        )
        query = "DELETE FROM documents WHERE row IN (SELECT row FROM origins WHERE file = ? AND prefix = ?)"
        return self.connection.executemany(query, [(file, encoded(prefix)) for file in files]).rowcount

    def _failed(self, given: CorpusInput, cause: str) -> Added:
        self.on_failure(Failure(given.path, cause))
        return Added(0, 0, 0, failed=1)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield


def _reported(
    records: Records, sources: Sequence[Source], progress: Callable[[int, int], None]
) -> Iterator[Record | Failure]:
    """Tells how many of the files have been dealt with."""
    done = 0
    for record in records:
        while done < len(sources) and (sources[done].skipped or sources[done].records is not None):
            done += 1
        progress(done, len(sources))
        yield record


def _sum(counts: Iterable[Added]) -> Added:
    return Added(*map(sum, zip(*map(astuple, counts), strict=True)))
