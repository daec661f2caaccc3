"""The SQLite file of a corpus. With its write-ahead log, readers and the writer never wait for each other."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kbindex.errors import CorpusError
from kbindex.util.files import replace_durably

DATABASE = "documents.sqlite"
_COPY = re.compile(r"documents\.(\d+)\.sqlite")  # which `erase` makes; the highest number is the database
_UNFINISHED = "documents.unfinished"
_READERS_PATIENCE = 2000  # milliseconds

# The small columns have a table of their own, so that reading all ids or digests reads no text.
# Each writer runs this, so an older corpus gains the tables that it lacks, in one transaction.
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
CREATE TABLE IF NOT EXISTS origins (row INTEGER PRIMARY KEY, folder BLOB, file BLOB, prefix BLOB, place BLOB);
CREATE INDEX IF NOT EXISTS places ON origins (file, prefix, place) WHERE place IS NOT NULL;
CREATE TRIGGER IF NOT EXISTS forget AFTER DELETE ON documents BEGIN
    DELETE FROM origins WHERE row = old.row;
END;
CREATE INDEX IF NOT EXISTS files ON origins (file, prefix) WHERE file IS NOT NULL;
CREATE TABLE IF NOT EXISTS fields (row INTEGER PRIMARY KEY, json BLOB);
CREATE TRIGGER IF NOT EXISTS clear AFTER DELETE ON documents BEGIN
    DELETE FROM fields WHERE row = old.row;
END;
CREATE TABLE IF NOT EXISTS inputs (path BLOB, prefix BLOB, settings TEXT, UNIQUE (path, prefix));
CREATE TABLE IF NOT EXISTS stamps (key BLOB PRIMARY KEY, stamp BLOB, documents INTEGER) WITHOUT ROWID;
COMMIT;
"""


def database_in(folder: Path) -> Path:
    number = _last_copy(folder)
    return folder / (f"documents.{number}.sqlite" if number else DATABASE)


def _last_copy(folder: Path) -> int:
    return max((int(copy[1]) for path in folder.glob("*") if (copy := _COPY.fullmatch(path.name))), default=0)


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)


def read_only(folder: Path) -> sqlite3.Connection:
    """A connection that sees the corpus as it is now, whatever is written later."""
    while True:
        path = database_in(folder)
        # A read-only copy that lacks the log's files cannot make them, and has no writer to fear.
        frozen = not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
        try:
            connection = _connect(path, "immutable=1" if frozen else "mode=ro")
            connection.execute("BEGIN")
            connection.execute("SELECT 1 FROM freed LIMIT 1").fetchall()
        except sqlite3.DatabaseError:
            if path == database_in(folder):
                raise
        else:
            if path == database_in(folder):  # or else `erase` has just replaced it
                return connection
            connection.close()


@contextmanager
def writable(folder: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """The one connection that writes. The caller holds the corpus's lock."""
    with closing(_connect(database_in(folder), "mode=rwc" if create else "mode=rw")) as connection:
        connection.execute("PRAGMA secure_delete = ON")  # a removed text must not linger in free pages
        connection.execute("PRAGMA cache_size = -32000")  # KiB
        if create:
            connection.execute("PRAGMA journal_mode = WAL")
        else:
            connection.execute("SELECT 1 FROM freed LIMIT 1").fetchall()  # an emptied file is not a new one
        connection.executescript(_SCHEMA)
        _drop_replaced(folder)
        yield connection
        with suppress(sqlite3.OperationalError):  # what a full disk keeps in the log is safe there
            _empty_log(connection, 0)
        # A reader that closes last leaves the log's files, which users who may not write here need.
        with closing(read_only(folder)):
            connection.close()


def erase(folder: Path) -> None:
    """Leave no trace of deleted rows in any file of the database.

    SQLite keeps the old pages for as long as a reader may need them. If one stays, the database is copied
    without them and the old file is unlinked, which that reader does not notice.
    """
    with writable(folder) as connection:
        if _empty_log(connection, _READERS_PATIENCE):
            return
        unfinished = folder / _UNFINISHED
        unfinished.touch()
        unfinished.chmod(database_in(folder).stat().st_mode)
        connection.execute("VACUUM INTO ?", (unfinished.absolute().as_uri(),))
    with closing(_connect(unfinished, "mode=rw")) as copy:
        copy.execute("PRAGMA journal_mode = WAL")
    replace_durably(unfinished, folder / f"documents.{_last_copy(folder) + 1}.sqlite")
    with writable(folder):  # which drops the old file
        pass


def _empty_log(connection: sqlite3.Connection, patience: int) -> bool:
    connection.execute(f"PRAGMA busy_timeout = {patience}")
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def _drop_replaced(folder: Path) -> None:
    current = database_in(folder).name
    for path in folder.glob("documents.*"):
        if not path.name.startswith(current):
            path.unlink(missing_ok=True)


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
