"""Change a stored corpus. A crash at any point leaves every document whole, old or new."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from kbindex import Index
from kbindex.errors import CorpusError
from kbindex.files import locked, sync_tree

from ..bulk import analysis
from ..documents.records import MAX_CHARACTERS, Analysed, Failure, Identifier, Record
from ..results.corpus import Added, Reindexed, Removed
from ..text.pipeline import Pipeline
from .search.segments import update_segments
from .storage import entries
from .storage.database import DATABASE, plain_errors, read_only, writable
from .storage.entries import Entry, digest_of, key_of
from .storage.header import DATA_FOLDER, HEADER, NEXT_HEADER, Header
from .storage.snapshot import Snapshot, reading

Records = Iterable[Record | Failure]
Analyse = Callable[[Records], Iterable[Analysed[Entry] | Failure]]
OnFailure = Callable[[Failure], None]

COMMIT_SECONDS = 1.0  # the most work that a crash undoes
_REPEATED = "this id came earlier in the run, and only the first is used; give each document its own id"


def analyser(index: Index, workers: int | None, scheduler: str | None) -> Analyse:
    """What turns records into entries, on those workers."""
    task = analysis.Task(entries.entry_of, needs_words=False, steps=entries.STEPS)
    pipeline = Pipeline(index.pipeline)
    return partial(analysis.analyse, index, pipeline, task, workers=workers, scheduler=scheduler)


def add(root: Path, index: Index, records: Records, analyse: Analyse, on_failure: OnFailure) -> Added:
    """Store the records that are new or changed, making the corpus if need be."""
    header = Header.of(index)
    is_new = _is_vacant(root, header)
    with _writing(root):
        if is_new and not (root / HEADER).exists():
            _make_database(root / header.data)
            header.write(root)
        Header.read(root).check(root, index)
        with writable(root / header.data) as connection:
            added = _Update(connection).run(records, analyse, on_failure)
        _update_search(root, header)
    return added


def remove(root: Path, identifiers: Iterable[Identifier]) -> Removed:
    """Erase documents. This needs no index."""
    Header.read(root)  # refuses what is not a corpus, before a lock is made there
    wanted = {key_of(identifier): identifier for identifier in identifiers}
    with _writing(root):
        header = Header.read(root)
        _drop_other_folders(root, header)  # an unfinished reindex has its own copies of the texts
        with writable(root / header.data) as connection:
            connection.execute("BEGIN IMMEDIATE")
            missing = tuple(identifier for key, identifier in wanted.items() if not _delete(connection, key))
            connection.commit()
        _update_search(root, header)
    return Removed(len(wanted) - len(missing), missing)


def reindex(root: Path, index: Index, analyse: Analyse, progress: Callable[[int, int], None]) -> Reindexed:
    """Analyse the texts into a new folder, which takes the place of the old one only when it is complete."""
    Header.read(root)
    header = Header.of(index)
    with _writing(root):
        with reading(root) as old:
            size, reindexed = len(old), 0
            _drop_other_folders(root, old.header, header)
            if old.header != header:
                _make_database(root / header.data)
                with writable(root / header.data) as connection:
                    added = _Update(connection).run(_records(old, progress), analyse, _refuse_to_lose)
                reindexed = added.added + added.replaced
        _update_search(root, header)
        header.write(root)
        _drop_other_folders(root, header)
    return Reindexed(reindexed, size - reindexed)


def _records(snapshot: Snapshot, progress: Callable[[int, int], None]) -> Iterator[Record]:
    rows = snapshot.live_rows()
    for done, row in enumerate(rows):
        progress(done, len(rows))
        yield snapshot.record(int(row))


def _refuse_to_lose(failure: Failure) -> None:
    raise CorpusError(
        f"{failure.id}: {failure.error}; the corpus is as it was, so remove this document and reindex again"
    )


class _Update:
    """One pass over some records, which stores those that are new or changed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._added = self._replaced = self._unchanged = self._failed = 0
        connection.execute("CREATE TEMP TABLE seen (key BLOB PRIMARY KEY) WITHOUT ROWID")  # spills to disk

    def run(self, records: Records, analyse: Analyse, on_failure: OnFailure) -> Added:
        connection, committed = self._connection, time.monotonic()
        connection.execute("BEGIN IMMEDIATE")
        try:
            for outcome in analyse(self._changed(records)):
                if isinstance(outcome, Failure):
                    self._failed += 1
                    on_failure(outcome)
                else:
                    self._put(outcome.id, outcome.result)
                if time.monotonic() - committed > COMMIT_SECONDS:
                    connection.commit()
                    connection.execute("BEGIN IMMEDIATE")
                    committed = time.monotonic()
        finally:
            connection.commit()  # Ctrl-C and unreadable input keep what was analysed before them
        return Added(self._added, self._replaced, self._unchanged, self._failed)

    def _changed(self, records: Records) -> Iterator[Record | Failure]:
        query = self._connection.execute
        for record in records:
            if isinstance(record, Failure):
                yield record
                continue
            key = key_of(record.id)
            if not query("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount:
                yield Failure(record.id, _REPEATED)
                continue
            stored = query("SELECT digest FROM documents WHERE key = ?", (key,)).fetchone()
            if stored and len(record.text) <= MAX_CHARACTERS and stored[0] == digest_of(record):
                self._unchanged += 1
            else:
                yield record

    def _put(self, identifier: Identifier, entry: Entry) -> None:
        connection, key = self._connection, key_of(identifier)
        try:
            replaced = _delete(connection, key)
            row = connection.execute(
                "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
                (key, type(identifier) is int, entry.digest, entry.words),
            ).lastrowid
            connection.execute(
                "INSERT INTO contents VALUES (?, ?, ?, ?, ?)",
                (row, entry.profile, entry.extras, entry.pages, entry.text),
            )
        except BaseException:
            connection.rollback()  # half a document must never be committed
            raise
        self._replaced += replaced
        self._added += not replaced


def _delete(connection: sqlite3.Connection, key: bytes) -> bool:
    return connection.execute("DELETE FROM documents WHERE key = ?", (key,)).rowcount > 0


def _is_vacant(root: Path, header: Header) -> bool:
    """Whether a corpus is still to be made here. A place that holds anything else is refused."""
    if (root / HEADER).is_file():
        Header.read(root)
        return False
    if not root.exists():
        return True
    leftovers = ".lock", NEXT_HEADER, header.data, "lost+found", ".DS_Store"
    if root.is_dir() and all(path.name in leftovers for path in root.iterdir()):
        return True
    raise CorpusError(f"{root}: exists and is not a corpus, so it is left alone; choose another --corpus")


@contextmanager
def _writing(root: Path) -> Iterator[None]:
    if root.exists() and not os.access(root, os.W_OK):
        raise CorpusError(f"{root}: is read-only; change its permissions, or work on a copy")
    busy = CorpusError(f"{root}: another add, remove or reindex is writing it; wait until that ends")
    with locked(root, busy), plain_errors(root):
        yield


def _make_database(folder: Path) -> None:
    if not (folder / DATABASE).exists():
        shutil.rmtree(folder, ignore_errors=True)  # what is left there was derived from other rows
        folder.mkdir()
    with writable(folder, create=True):
        pass
    sync_tree(folder)


def _drop_other_folders(root: Path, *kept: Header) -> None:
    for path in root.iterdir():
        if DATA_FOLDER.fullmatch(path.name) and all(path.name != header.data for header in kept):
            with suppress(OSError):
                (path / DATABASE).unlink()  # first, so that a half-deleted folder is never resumed
            shutil.rmtree(path, ignore_errors=True)


def _update_search(root: Path, header: Header) -> None:
    with closing(read_only(root / header.data)) as connection:
        update_segments(Snapshot(root, header, connection))
