"""The SQLite file of a corpus. With its write-ahead log, readers and the writer never wait for each other."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kbindex.errors import CorpusError

DATABASE = "documents.sqlite"

# The small columns have a table of their own, so that reading all ids or digests reads no text.
_SCHEMA = """
BEGIN;
CREATE TABLE IF NOT EXISTS documents (
    row INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE, numbered INTEGER, digest BLOB, words INTEGER);
CREATE TABLE IF NOT EXISTS contents (
    row INTEGER PRIMARY KEY, profile BLOB, extras BLOB, pages TEXT, text BLOB);
CREATE TABLE IF NOT EXISTS freed (row INTEGER PRIMARY KEY);
CREATE TRIGGER IF NOT EXISTS free AFTER DELETE ON documents BEGIN
    DELETE FROM contents WHERE row = old.row;
    INSERT INTO freed VALUES (old.row);
END;
COMMIT;
"""


def _connect(folder: Path, options: str) -> sqlite3.Connection:
    uri = f"{(folder / DATABASE).absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)


def read_only(folder: Path) -> sqlite3.Connection:
    """A connection that sees the corpus as it is now, whatever is written later."""
    # A read-only copy that lacks the log's files cannot make them, and has no writer to fear.
    frozen = not os.access(folder, os.W_OK) and not (folder / f"{DATABASE}-wal").exists()
    connection = _connect(folder, "immutable=1" if frozen else "mode=ro")
    connection.execute("BEGIN")
    connection.execute("SELECT 1 FROM freed LIMIT 1").fetchall()
    return connection


@contextmanager
def writable(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """The one connection that writes. The caller holds the corpus's lock."""
    with closing(_connect(folder, "mode=rwc" if create else "mode=rw")) as connection:
        connection.execute("PRAGMA secure_delete = ON")  # a removed text must not linger in free pages
        connection.execute("PRAGMA cache_size = -32000")  # KiB
        if create:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(_SCHEMA)
        yield connection
        connection.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.OperationalError):  # what a full disk keeps in the log is safe there
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # A reader that closes last leaves the log's files, which users who may not write here need.
        with closing(read_only(folder)):
            connection.close()


@contextmanager
def plain_errors(root: Path) -> Iterator[None]:
    """Turn SQLite's errors into ours."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            fix = "what was stored is safe, so free some space and run the command again"
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            fix = "check that all its files are there, and their permissions"
        elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            fix = "it is damaged, so restore a copy or add the documents to a new corpus"
        else:
            fix = "try again"
        raise CorpusError(f"{root}: {error}; {fix}") from error
