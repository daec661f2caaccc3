"""One pass over some records, which stores those that are new or changed.

A document replaces another only if the user gave its id, or if both come from the same place in one file.
"""

import hashlib
import os
import sqlite3
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import PurePath
from typing import NamedTuple

from ..documents.records import MAX_CHARACTERS, Analysed, DocumentOrigin, Failure, Identifier, Record, Source
from ..results.corpus import Added
from .storage.entries import Entry, decoded, digest_of, encoded, key_of

Records = Iterable[Record | Failure]
Analyse = Callable[[Records], Iterable[Analysed[Entry] | Failure]]
OnFailure = Callable[[Failure], None]

COMMIT_SECONDS = 1.0  # the most work that a crash undoes
_REPEATED = "this id came earlier in the run, and only the first is used; give each document its own id"


class Provenance(NamedTuple):
    """A document's row in the table `origins`."""

    folder: bytes | None = None  # the one that was added, if the file was found in one
    file: bytes | None = None
    prefix: bytes = b""
    place: bytes | None = None  # in the file, such as `:7`, if the id was made from that


class Update:
    def __init__(self, connection: sqlite3.Connection, prefix: str = "") -> None:
        self._connection, self._query, self._prefix = connection, connection.execute, prefix
        self._counts: Counter[str] = Counter()
        self._pending: deque[tuple[Identifier, Provenance]] = deque()  # of the records being analysed
        self._met: Counter[Source] = Counter()  # how many records of each file have come
        self._called: tuple[Source, str] | None = None  # what the last id called its file
        # These spill to disk. The second holds the places in files whose documents have come.
        self._query("CREATE TEMP TABLE seen (key BLOB PRIMARY KEY) WITHOUT ROWID")
        self._query("CREATE TEMP TABLE met (file BLOB, place BLOB, PRIMARY KEY (file, place)) WITHOUT ROWID")

    def run(
        self, records: Records, analyse: Analyse, on_failure: OnFailure, sources: Iterable[Source] = ()
    ) -> Added:
        """`sources` names the files that were read, as one that was emptied gives no record."""
        connection, committed = self._connection, time.monotonic()
        connection.execute("BEGIN IMMEDIATE")
        try:
            for outcome in analyse(self._changed(records)):
                identifier, provenance = self._pending.popleft()
                if isinstance(outcome, Failure):
                    self._counts["failed"] += 1
                    on_failure(outcome)
                else:
                    self._put(identifier, outcome.result, provenance)
                if time.monotonic() - committed > COMMIT_SECONDS:
                    connection.commit()
                    connection.execute("BEGIN IMMEDIATE")
                    committed = time.monotonic()
            for source in dict.fromkeys(chain(self._met, sources)):
                self._drop_stale(source)
        finally:
            connection.commit()  # Ctrl-C and unreadable input keep what was analysed before them
        return Added(
            *(self._counts[name] for name in ("added", "replaced", "unchanged", "failed", "removed"))
        )

    def _changed(self, records: Records) -> Iterator[Record | Failure]:
        for record in records:
            found = (record, Provenance()) if isinstance(record, Failure) else self._identified(record)
            if found is None:
                self._counts["unchanged"] += 1
            else:
                self._pending.append((found[0].id, found[1]))
                yield found[0]

    def _identified(self, record: Record) -> tuple[Record | Failure, Provenance] | None:
        """The record under the id that it has in the corpus, or None if it is stored already."""
        origin = record.origin
        made_up = origin is not None and origin.made_up_id == record.id
        provenance = self._provenance(origin, made_up)
        digest = digest_of(record) if len(record.text) <= MAX_CHARACTERS else None
        name: Identifier
        if origin and origin.source.file:
            self._met[origin.source] += 1
        if not made_up:
            name = f"{self._prefix}{record.id}" if self._prefix else record.id
        elif origin and provenance.file:
            where = provenance.file, provenance.place
            if not self._query("INSERT OR IGNORE INTO met VALUES (?, ?)", where).rowcount:
                return None  # the file was named twice
            name = self._id_in_file(origin, provenance, digest)
        else:
            name = f"{self._prefix}text-{hashlib.sha256(encoded(record.text)).hexdigest()[:16]}"
        key = key_of(name)
        if not self._query("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount:
            return None if made_up and not provenance.file else (Failure(name, _REPEATED), provenance)
        row, stored, was = self._stored(key)
        if row is None or stored != digest:
            return Record(name, record.text, record.spans, record.pages), provenance
        if was != provenance:
            self._set_provenance(row, provenance)
        return None

    def _provenance(self, origin: DocumentOrigin | None, made_up: bool) -> Provenance:
        prefix = encoded(self._prefix)
        if origin is None or origin.source.file is None:
            return Provenance(prefix=prefix)
        source = origin.source
        folder = None if source.folder is None else encoded(source.folder)
        place = encoded(source.place(origin.made_up_id)) if made_up else None
        return Provenance(folder, encoded(origin.source.file), prefix, place)

    def _id_in_file(self, origin: DocumentOrigin, provenance: Provenance, digest: bytes | None) -> str:
        """The id that this place in this file was stored under, or else the first that is free for it."""
        query = (
            "SELECT key FROM origins JOIN documents USING (row) WHERE file = ? AND prefix = ? AND place = ?"
        )
        source, prefix = origin.source, self._prefix
        place = source.place(origin.made_up_id)
        # One that has been seen was just taken over by a given id.
        stored = [decoded(key) for (key,) in self._query(query, provenance[1:]) if not self._is_seen(key)]
        called = [self._called[1]] if self._called and self._called[0] is source else []
        ids = (f"{prefix}{name}{place}" for name in chain(called, _names(source)))
        found = next(chain(stored, (each for each in ids if self._is_free(key_of(each), digest))))
        self._called = source, found.removeprefix(prefix).removesuffix(place)
        return found

    def _is_free(self, key: bytes, digest: bytes | None) -> bool:
        """An id is free, too, if it has this very text, and its file has moved or was never recorded."""
        if self._is_seen(key):
            return False
        row, stored, was = self._stored(key)
        if row is None:
            return True
        moved = was is not None and was.place is not None and not os.path.lexists(decoded(was.file or b""))
        return stored == digest and (was is None or moved)

    def _is_seen(self, key: bytes) -> bool:
        return self._query("SELECT 1 FROM seen WHERE key = ?", (key,)).fetchone() is not None

    def _stored(self, key: bytes) -> tuple[int | None, bytes | None, Provenance | None]:
        """The row, digest and provenance of the document with an id."""
        query = (
            "SELECT row, digest, folder, file, prefix, place FROM documents LEFT JOIN origins USING (row) "
            "WHERE key = ?"
        )
        row, digest, *origin = self._query(query, (key,)).fetchone() or (None,) * 6
        return row, digest, None if origin[2] is None else Provenance(*origin)

    def _set_provenance(self, row: int | None, provenance: Provenance) -> None:
        self._query("INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?, ?)", (row, *provenance))

    def _put(self, identifier: Identifier, entry: Entry, provenance: Provenance) -> None:
        key = key_of(identifier)
        try:
            replaced = delete(self._connection, key)
            row = self._query(
                "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
                (key, type(identifier) is int, entry.digest, entry.words),
            ).lastrowid
            self._query(
                "INSERT INTO contents VALUES (?, ?, ?, ?, ?)",
                (row, entry.profile, entry.search_fields, entry.pages, entry.text),
            )
            self._set_provenance(row, provenance)
        except BaseException:
            self._connection.rollback()  # half a document must never be committed
            raise
        self._counts["replaced" if replaced else "added"] += 1

    def _drop_stale(self, source: Source) -> None:
        """Remove the documents without ids that a file no longer has, if all of that file has come."""
        if source.file is None or source.records != self._met[source]:
            return
        query = (
            "SELECT key, place FROM origins AS o JOIN documents USING (row) WHERE file = ? AND prefix = ? "
            "AND place IS NOT NULL AND NOT EXISTS (SELECT 1 FROM met WHERE file = o.file AND place = o.place)"
        )
        for key, place in self._query(query, (encoded(source.file), encoded(self._prefix))).fetchall():
            if not source.failed_at(decoded(place)):
                self._counts["removed"] += delete(self._connection, key)


def delete(connection: sqlite3.Connection, key: bytes) -> bool:
    return connection.execute("DELETE FROM documents WHERE key = ?", (key,)).rowcount > 0


def _names(source: Source) -> Iterator[str]:
    """What a file may be called: as it was given, then with more and more of its path, then numbered."""
    yield source.name
    path = PurePath(source.file or "")
    for size in range(len(PurePath(source.name).parts) + 1, len(path.parts) + 1):
        yield PurePath(*path.parts[-size:]).as_posix()
    yield from (f"{source.name} ({number})" for number in count(2))
