"""One pass over some records, which stores those that are new or changed.

A document replaces another only if the user gave its id, or if both come from the same place in one file.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import PurePath
from typing import NamedTuple

from kbindex.errors import DocumentError

from ..documents.records import MAX_CHARACTERS, Analysed, DocumentOrigin, Failure, Identifier, Record, Source
from ..results.corpus import Added
from .storage.entries import Entry, decoded, digest_of, encoded, fields_bytes, fields_from, key_of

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


class _Change(NamedTuple):
    """What is stored of a record beside its analysis."""

    id: Identifier
    provenance: Provenance = Provenance()
    fields: bytes | None = None


class _Stored(NamedTuple):
    row: int
    digest: bytes
    fields: bytes | None
    provenance: Provenance | None


class Update:
    def __init__(self, connection: sqlite3.Connection, prefix: str = "", prune: bool = False) -> None:
        """With `prune`, a row with an id of its own is removed too when its file no longer has it."""
        self._prune = prune
        self._connection, self._query, self._prefix = connection, connection.execute, prefix
        self._counts: Counter[str] = Counter()
        self._pending: deque[tuple[_Change, Source | None]] = deque()  # the records being analysed
        self._met: Counter[Source] = Counter()  # how many records of each file have come
        self._called: tuple[Source, str] | None = None  # what the last id called its file
        self._committed = time.monotonic()
        # These spill to disk. The second holds the places in files whose documents have come.
        connection.executescript("DROP TABLE IF EXISTS temp.seen; DROP TABLE IF EXISTS temp.met")
        self._query("CREATE TEMP TABLE seen (key BLOB PRIMARY KEY) WITHOUT ROWID")
        self._query("CREATE TEMP TABLE met (file BLOB, place BLOB, PRIMARY KEY (file, place)) WITHOUT ROWID")

    def pass_over(self, source: Source, documents: int) -> None:
        """Count a file's stored documents as unchanged. No other file may then take their ids."""
        self._query(
            "INSERT OR IGNORE INTO seen SELECT key FROM origins JOIN documents USING (row) "
            "WHERE file = ? AND prefix = ?",
            (encoded(source.file or ""), encoded(self._prefix)),
        )
        self._counts["unchanged"] += documents

    def run(
        self, records: Records, analyse: Analyse, on_failure: OnFailure, sources: Iterable[Source] = ()
    ) -> Added:
        """`sources` names the files that were read, as one that was emptied gives no record."""
        connection = self._connection
        connection.execute("BEGIN IMMEDIATE")
        try:
            for outcome in analyse(self._changed(records)):
                change, read_from = self._pending.popleft()
                if isinstance(outcome, Failure):
                    self._counts["failed"] += 1
                    if read_from:
                        read_from.failed = True
                    on_failure(outcome)
                else:
                    self._put(change, outcome.result)
                self._commit_in_time()
            for source in dict.fromkeys(chain(self._met, sources)):
                self._drop_stale(source)
        finally:
            connection.commit()  # Ctrl-C and unreadable input keep what was analysed before them
        return Added(
            *(self._counts[name] for name in ("added", "replaced", "unchanged", "failed", "removed"))
        )

    def _commit_in_time(self) -> None:
        if time.monotonic() - self._committed > COMMIT_SECONDS:
            self._connection.commit()
            self._query("BEGIN IMMEDIATE")
            self._committed = time.monotonic()

    def _changed(self, records: Records) -> Iterator[Record | Failure]:
        for record in records:
            found = record if isinstance(record, Failure) else self._identified(record)
            source = record.origin.source if isinstance(record, Record) and record.origin else None
            if found is None:
                self._counts["unchanged"] += 1
            elif isinstance(found, Failure):
                self._pending.append((_Change(found.id), source))
                yield found
            elif isinstance(record, Record) and not self._keeps_analysis(found, record):
                self._pending.append((found, source))
                yield Record(found.id, record.text, record.spans, record.pages)

    def _keeps_analysis(self, change: _Change, record: Record) -> bool:
        """Whether this text is stored under this id. If so, its fields and provenance are renewed."""
        stored = self._stored(key_of(change.id))
        if stored is None or stored.digest != _digest(record):
            return False
        if stored.fields != change.fields and _differ(stored.fields, change.fields):
            query = (
                "SELECT digest, words, text, pages, profile, extras "
                "FROM documents JOIN contents USING (row) WHERE row = ?"
            )
            self._put(change, Entry(*self._query(query, (stored.row,)).fetchone()))
            self._commit_in_time()
        else:
            self._counts["unchanged"] += 1
            if stored.provenance != change.provenance:
                self._set_provenance(stored.row, change.provenance)
        return True

    def _identified(self, record: Record) -> _Change | Failure | None:
        """The id that a record has in the corpus, or None if it says nothing new."""
        try:
            fields = fields_bytes(record.fields)
        except DocumentError as error:
            return Failure(record.id, str(error))
        origin = record.origin
        made_up = origin is not None and origin.made_up_id == record.id
        provenance = self._provenance(origin, made_up)
        name: Identifier
        if origin and origin.source.file:
            self._met[origin.source] += 1
        if not made_up:
            name = f"{self._prefix}{record.id}" if self._prefix else record.id
        elif origin and provenance.file:
            where = provenance.file, provenance.place
            if not self._query("INSERT OR IGNORE INTO met VALUES (?, ?)", where).rowcount:
                return None  # the file was named twice
            name = self._id_in_file(origin, provenance, record)
        elif (by_content := self._id_by_content(record.text, fields)) is None:
            return None
        else:
            name = by_content
        key = key_of(name)
        if not self._query("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount:
            return None if made_up and not provenance.file else Failure(name, _REPEATED)
        return _Change(name, provenance, fields)

    def _id_by_content(self, text: str, fields: bytes | None) -> str | None:
        """The same text with other fields is another document, unless it only gains some or lacks some."""
        plain, with_fields = (
            f"{self._prefix}text-{hashlib.sha256(encoded(text) + more).hexdigest()[:16]}"
            for more in (b"", fields or b"")
        )
        key = key_of(plain)
        if fields and self._stored(key_of(with_fields)):
            return with_fields
        if fields and not self._query("INSERT OR IGNORE INTO met VALUES (?, ?)", (key, fields)).rowcount:
            return None
        if self._is_seen(key):
            return with_fields
        stored = self._stored(key)
        old, new = fields_from(stored.fields if stored else None).items(), fields_from(fields).items()
        return plain if old <= new else None if new <= old else with_fields

    def _provenance(self, origin: DocumentOrigin | None, made_up: bool) -> Provenance:
        prefix = encoded(self._prefix)
        if origin is None or origin.source.file is None:
            return Provenance(prefix=prefix)
        source = origin.source
        folder = None if source.folder is None else encoded(source.folder)
        place = encoded(source.place(origin.made_up_id)) if made_up else None
        return Provenance(folder, encoded(origin.source.file), prefix, place)

    def _id_in_file(self, origin: DocumentOrigin, provenance: Provenance, record: Record) -> str:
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
        found = next(chain(stored, (each for each in ids if self._is_free(key_of(each), record))))
        self._called = source, found.removeprefix(prefix).removesuffix(place)
        return found

    def _is_free(self, key: bytes, record: Record) -> bool:
        """An id is free, too, if it has this very text, and its file has moved or was never recorded."""
        if self._is_seen(key):
            return False
        if (stored := self._stored(key)) is None:
            return True
        was = stored.provenance
        moved = was is not None and was.place is not None and not os.path.lexists(decoded(was.file or b""))
        return (was is None or moved) and stored.digest == _digest(record)

    def _is_seen(self, key: bytes) -> bool:
        return self._query("SELECT 1 FROM seen WHERE key = ?", (key,)).fetchone() is not None

    def _stored(self, key: bytes) -> _Stored | None:
        query = (
            "SELECT row, digest, json, folder, file, prefix, place FROM documents "
            "LEFT JOIN origins USING (row) LEFT JOIN fields USING (row) WHERE key = ?"
        )
        if (found := self._query(query, (key,)).fetchone()) is None:
            return None
        row, digest, fields, *origin = found
        return _Stored(row, digest, fields, None if origin[2] is None else Provenance(*origin))

    def _set_provenance(self, row: int | None, provenance: Provenance) -> None:
        self._query("INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?, ?)", (row, *provenance))

    def _put(self, change: _Change, entry: Entry) -> None:
        key = key_of(change.id)
        try:
            replaced = delete(self._connection, key)
            row = self._query(
                "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
                (key, type(change.id) is int, entry.digest, entry.words),
            ).lastrowid
            self._query(
                "INSERT INTO contents VALUES (?, ?, ?, ?, ?)",
                (row, entry.profile, entry.search_fields, entry.pages, entry.text),
            )
            if change.fields:
                self._query("INSERT INTO fields VALUES (?, ?)", (row, change.fields))
            self._set_provenance(row, change.provenance)
        except BaseException:
            self._connection.rollback()  # half a document must never be committed
            raise
        self._counts["replaced" if replaced else "added"] += 1

    def _drop_stale(self, source: Source) -> None:
        """Remove the documents without ids that a file no longer has, if all of that file has come."""
        if source.file is None or source.records != self._met[source]:
            source.failed = True
            return
        where = encoded(source.file), encoded(self._prefix)
        query = (
            "SELECT key, place FROM origins AS o JOIN documents USING (row) WHERE file = ? AND prefix = ? "
            "AND place IS NOT NULL AND NOT EXISTS (SELECT 1 FROM met WHERE file = o.file AND place = o.place)"
        )
        for key, place in self._query(query, where).fetchall():
            if not source.failed_at(decoded(place)):
                self._counts["removed"] += delete(self._connection, key)
        if self._prune and not source.failed:
            self._counts["removed"] += self._query(
                "DELETE FROM documents WHERE key NOT IN seen AND row IN "
                "(SELECT row FROM origins WHERE file = ? AND prefix = ?)",
                where,
            ).rowcount


def delete(connection: sqlite3.Connection, key: bytes) -> bool:
    return connection.execute("DELETE FROM documents WHERE key = ?", (key,)).rowcount > 0


def _digest(record: Record) -> bytes | None:
    return digest_of(record) if len(record.text) <= MAX_CHARACTERS else None


def _differ(old: bytes | None, new: bytes | None) -> bool:
    """The order of the columns is no change."""
    return len({json.dumps(fields_from(each), sort_keys=True) for each in (old, new)}) > 1


def _names(source: Source) -> Iterator[str]:
    """What a file may be called: as it was given, then with more and more of its path, then numbered."""
    yield source.name
    path = PurePath(source.file or "")
    for size in range(len(PurePath(source.name).parts) + 1, len(path.parts) + 1):
        yield PurePath(*path.parts[-size:]).as_posix()
    yield from (f"{source.name} ({number})" for number in count(2))
