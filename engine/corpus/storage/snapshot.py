"""A reader's view of a stored corpus."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kbindex import Index
from kbindex.errors import CorpusError
from kbindex.util.arrays import Array

from ...documents.records import Identifier, Record
from .database import plain_errors, read_only
from .entries import Analysis, PackedAnalysis, decoded, fields_from, id_of, key_of, profile_from
from .header import Header
from .names import matching
from .search_fields import SearchFields


class Snapshot:
    """One unchanging view of a corpus. Rows count from 1 and are never reused: a new text gets a new row.

    `root` is the folder that the user named. `folder`, inside it, holds the database and all that is
    derived from it; reindexing makes a new one, with new rows.
    """

    def __init__(self, root: Path, header: Header, connection: sqlite3.Connection) -> None:
        self.root = root
        self.header = header
        self.folder = root / header.data
        self._query = connection.execute
        self.last_row: int = self._query("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()[0]

    def __len__(self) -> int:
        return self.last_row - int(self._query("SELECT count(*) FROM freed").fetchone()[0])

    def state(self) -> str:
        """Changes whenever the corpus does. The time tells it from another that was made in its place."""
        return f"{self.folder.name} {self.folder.stat().st_mtime_ns} {self.last_row} {len(self)}"

    def live_mask(self) -> Array:
        """For each row from 0, whether it holds a document."""
        live = np.ones(self.last_row + 1, np.bool_)
        live[0] = False
        live[json.loads(self._query("SELECT json_group_array(row) FROM freed").fetchone()[0])] = False
        return live

    def live_rows(self) -> Array:
        return np.flatnonzero(self.live_mask())

    def word_count(self) -> int:
        return int(self._query("SELECT total(words) FROM documents").fetchone()[0])

    def row_of(self, identifier: Identifier) -> int | None:
        found = self._query("SELECT row FROM documents WHERE key = ?", (key_of(identifier),)).fetchone()
        return None if found is None else int(found[0])

    def ids(self, rows: ArrayLike) -> list[Identifier]:
        return [id_of(*found) for found in self._select("d.key, numbered", "documents", rows)]

    def packed_profiles(self, rows: ArrayLike) -> list[bytes]:
        """For `profile_from`. These hold no text, and are quick to send to a worker."""
        return [profile for (profile,) in self._select("profile", "contents", rows)]

    def packed_analyses(self, rows: ArrayLike) -> list[PackedAnalysis]:
        return self._select("profile, extras", "contents", rows)

    def texts(self, rows: ArrayLike) -> list[str]:
        return [decoded(text) for (text,) in self._select("text", "contents", rows)]

    def analyses(self, rows: ArrayLike) -> list[Analysis]:
        """These profiles come without their texts, which scores do not need."""
        return [
            Analysis(profile_from(profile), SearchFields.from_bytes(search_fields))
            for profile, search_fields in self.packed_analyses(rows)
        ]

    def analysis(self, row: int) -> Analysis:
        """With its text, for explanations."""
        ((profile, search_fields, text),) = self._select("profile, extras, text", "contents", [row])
        return Analysis(profile_from(profile, decoded(text)), SearchFields.from_bytes(search_fields))

    def record(self, row: int) -> Record:
        return self.records([row])[0]

    def records(self, rows: ArrayLike) -> list[Record]:
        stored = zip(
            self.ids(rows), self._select("text, pages", "contents", rows), self.fields(rows), strict=True
        )
        return [
            Record(name, decoded(text), pages=tuple(json.loads(pages)), fields=fields)
            for name, (text, pages), fields in stored
        ]

    def fields(self, rows: ArrayLike) -> list[dict[str, Any]]:
        wanted = np.asarray(rows, np.int64).tolist()
        if not self.has_table("fields"):
            return [{} for _ in wanted]
        query = "SELECT f.json FROM json_each(?) AS j LEFT JOIN fields AS f ON f.row = j.value"
        return [fields_from(data) for (data,) in self._query(query, (json.dumps(wanted),))]

    def scan_fields(self, after_row: int, last_row: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """The live rows that have fields, in order."""
        if self.has_table("fields"):
            query = "SELECT row, json FROM fields WHERE row > ? AND row <= ? ORDER BY row"
            for row, data in self._query(query, (after_row, last_row)):
                yield row, fields_from(data)

    def has_table(self, name: str) -> bool:
        """A corpus of format 1 lacks some."""
        return self._query("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone() is not None

    def origins(self) -> Iterator[tuple[bytes | None, ...]]:
        """The rows of the table `origins`, each with its document's key last in place of its row."""
        return self._query("SELECT folder, file, prefix, place, key FROM origins JOIN documents USING (row)")

    def inputs(self) -> list[tuple[bytes, bytes, str]]:
        """The rows of the table `inputs`, in the order in which they were added."""
        return (
            self._query("SELECT * FROM inputs ORDER BY rowid").fetchall() if self.has_table("inputs") else []
        )

    def scan(self, after_row: int = 0) -> Iterator[tuple[int, Analysis]]:
        """The live rows in order. These profiles come without their texts."""
        query = "SELECT row, profile, extras FROM contents WHERE row > ? ORDER BY row"
        for row, profile, search_fields in self._query(query, (int(after_row),)):
            yield row, Analysis(profile_from(profile), SearchFields.from_bytes(search_fields))

    def _select(self, columns: str, table: str, rows: ArrayLike) -> list[Any]:
        """In the order of `rows`, which must all be live."""
        wanted = np.asarray(rows, np.int64).tolist()
        query = f"SELECT {columns} FROM json_each(?) AS j CROSS JOIN {table} AS d ON d.row = j.value"
        found = self._query(query, (json.dumps(wanted),)).fetchall()
        if len(found) != len(wanted):
            raise KeyError(f"{len(wanted) - len(found)} of the rows are not in {self.root}")
        return found


@contextmanager
def reading(root: Path, index: Index | None = None) -> Iterator[Snapshot]:
    """Open a corpus. Given an index, refuse one that was analysed with another."""
    with plain_errors(root):
        while True:
            header = Header.read(root)
            try:
                if index is not None:
                    matching(root, header, index)
                connection = read_only(root / header.data)
                break
            except (CorpusError, sqlite3.OperationalError):
                if Header.read(root) == header:  # or else a reindex has just ended
                    raise
        with closing(connection):
            yield Snapshot(root, header, connection)
