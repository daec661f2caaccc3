"""The folders and files that a corpus was filled from, kept so that they can be read again."""

import hashlib
import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from kbindex.errors import DocumentError

from ..documents.records import Source
from ..documents.sources import DocumentStream, read_documents
from .storage.entries import decoded, encoded

# A file that changed more lately could change again within one tick of its file system's clock.
SETTLED_SECONDS = 2.0


class CorpusInput(NamedTuple):
    path: str  # a real one
    prefix: str
    name: str | None  # a file's name as it was given, from which its ids are made; None for a folder
    mounts: list[str]  # the mount points of the disks that held its files
    reading: dict[str, Any]  # options of `read_documents`

    def open(self) -> DocumentStream:
        """One that seems to be on a disk that is not there raises `DocumentError`."""
        self.check_mount()
        try:
            stream = read_documents(self.path, **self.reading)
        except (DocumentError, OSError):
            if self.name is not None and is_deleted(self.path):
                return DocumentStream(iter(()), [])
            raise self._missing() from None
        if any((source.folder is None) != (self.name is not None) for source in stream.sources):
            raise self._missing()
        if self.name is not None:
            stream.sources[0].name = self.name
        return stream

    def check_mount(self) -> None:
        if not all(map(os.path.ismount, self.mounts)):
            raise self._missing()

    def _missing(self) -> DocumentError:
        return DocumentError(
            "missing, empty, unreadable or not mounted, so its documents are kept; bring it back, "
            "add it from where it is now, or erase them with `kbindex corpus remove`"
        )


def inputs_of(sources: Iterable[Source], prefix: str) -> list[CorpusInput]:
    """What was named to give these sources. A pipe cannot be read again."""
    named, mounts, mount = {}, defaultdict(set), cache(_mount)
    for source in sources:
        if source.file:
            named[path := source.folder or source.file] = source
            mounts[path].add(mount(Path(source.file).parent))
    return [
        CorpusInput(
            path, prefix, None if source.folder else source.name, sorted(mounts[path]), dict(source.reading)
        )
        for path, source in named.items()
    ]


def _mount(folder: Path) -> str:
    return next(str(each) for each in (folder, *folder.parents) if os.path.ismount(each))


def remember(connection: sqlite3.Connection, inputs: Iterable[CorpusInput]) -> None:
    connection.executemany(
        "INSERT OR REPLACE INTO inputs (path, prefix, settings) VALUES (?, ?, ?)",
        ((encoded(each.path), encoded(each.prefix), json.dumps(each[2:])) for each in inputs),
    )


def remembered(connection: sqlite3.Connection) -> list[CorpusInput]:
    """The one that was added last comes last."""
    rows = connection.execute("SELECT path, prefix, settings FROM inputs ORDER BY rowid")
    return [CorpusInput(decoded(path), decoded(prefix), *json.loads(how)) for path, prefix, how in rows]


def forget_unused(connection: sqlite3.Connection, *, only_missing: bool = False) -> None:
    """Drop the inputs that no stored document comes from."""
    listed = connection.execute("SELECT rowid, path FROM inputs").fetchall()
    rows = [row for row, path in listed if not (only_missing and os.path.lexists(decoded(path)))]
    if rows:
        connection.execute(
            "DELETE FROM inputs WHERE rowid IN (SELECT value FROM json_each(?)) AND (path, prefix) NOT IN ("
            "SELECT folder, prefix FROM origins WHERE folder IS NOT NULL UNION "
            "SELECT file, prefix FROM origins WHERE file IS NOT NULL)",
            (json.dumps(rows),),
        )


def is_deleted(file: str, folder: str | None = None) -> bool:
    """Whether a file is gone from a place that is still there, such as a folder that was just listed."""
    try:
        Path(file).stat()
    except (FileNotFoundError, NotADirectoryError):
        if folder is not None and Path(file).is_relative_to(folder):
            return True
        try:
            return any(Path(file).parent.iterdir())
        except OSError:
            return False
    except OSError:
        return False
    return folder is not None and not Path(file).is_relative_to(folder)  # the link to it is gone


def deleted_files(
    connection: sqlite3.Connection, given: CorpusInput, listed: set[str | None]
) -> Iterator[bytes]:
    """The files of an input that have stored documents, and are gone."""
    path, prefix = encoded(given.path), encoded(given.prefix)
    if given.name is not None:
        files = [path]
    else:  # with those in it that were added by name
        query = (
            "SELECT DISTINCT file FROM origins WHERE prefix = ? "
            "AND (folder = ? OR folder IS NULL AND substr(file, 1, ?) = ?)"
        )
        inside = path + os.sep.encode()
        files = [file for (file,) in connection.execute(query, (prefix, path, len(inside), inside))]
    folder = given.path if given.name is None else None
    return (file for file in files if decoded(file) not in listed and is_deleted(decoded(file), folder))


class Stamps:
    """Tells which files need not be parsed again: those that are untouched, with every document stored."""

    def __init__(self, connection: sqlite3.Connection, prefix: str) -> None:
        self._query, self._prefix = connection.execute, encoded(prefix)
        self._release = version("kbindex")  # another may read the same file better
        self._before: dict[bytes, tuple[Source, bytes | None]] = {}

    def take(self, source: Source, skipping: bool) -> int | None:
        """Call this before a file is read. If it may be skipped, this gives the number of its documents."""
        if source.file is None or (key := self.key(encoded(source.file))) in self._before:
            return None
        stamp = self._stamp(source)
        query = "SELECT documents FROM stamps WHERE key = ? AND stamp = ?"
        if skipping and self._query(query, (key, stamp)).fetchone() == (count := self._count(source),):
            return count
        self._query("DELETE FROM stamps WHERE key = ?", (key,))
        self._before[key] = source, stamp
        return None

    def keep(self) -> None:
        """Call this once the files have been read."""
        for key, (source, stamp) in self._before.items():
            if stamp and not source.failed and source.records == self._count(source):
                self._query("INSERT OR REPLACE INTO stamps VALUES (?, ?, ?)", (key, stamp, source.records))

    def key(self, file: bytes) -> bytes:
        """A hash, so that the name of a removed file does not stay behind."""
        return hashlib.sha256(file + b"\0" + self._prefix).digest()[:16]

    def _count(self, source: Source) -> int:
        query = "SELECT count(*) FROM origins WHERE file = ? AND prefix = ?"
        return int(self._query(query, (encoded(source.file or ""), self._prefix)).fetchone()[0])

    def _stamp(self, source: Source) -> bytes | None:
        """No program can set a file's `ctime` back, as copying does with its `mtime`."""
        try:
            status = Path(source.file or "").stat()
        except OSError:
            return None
        if time.time() - max(status.st_ctime, status.st_mtime) < SETTLED_SECONDS:
            return None
        state = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        described = json.dumps([state, source.name, source.folder, source.reading, self._release])
        return hashlib.sha256(described.encode()).digest()[:16]
