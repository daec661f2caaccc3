"""Change a stored corpus. A crash at any point leaves every document whole, old or new."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from kbindex import Index
from kbindex.errors import CorpusError
from kbindex.util.files import locked, sync_tree

from ..documents import tasks as analysis
from ..documents.records import Failure, Identifier, Record, Source
from ..results.corpus import Added, Reindexed, Removed
from ..text.pipeline import Pipeline
from .fields.blocks import update_blocks
from .fields.columns import warn_of_ambiguity
from .inputs import forget_unused
from .refreshing import Refresh
from .search.segments import update_segments
from .storage import entries
from .storage.database import database_in, erase, plain_errors, read_only, writable
from .storage.entries import key_of
from .storage.header import DATA_FOLDER, HEADER, NEXT_HEADER, Header
from .storage.names import keep_names, matching, with_kept_names
from .storage.snapshot import Snapshot, reading
from .updating import Analyse, OnFailure, Records, Update, delete

Analyser = Callable[[Index], Analyse]


def analyser(index: Index, workers: int | None, scheduler: str | None) -> Analyse:
    """What turns records into entries, on those workers."""
    task = analysis.Task(entries.entry_of, needs_words=False, steps=entries.STEPS)
    pipeline = Pipeline(index.pipeline)
    return partial(analysis.analyse, index, pipeline, task, workers=workers, scheduler=scheduler)


def add(
    root: Path,
    index: Index,
    records: Records,
    analyser: Analyser,
    on_failure: OnFailure,
    prefix: str = "",
    sources: Sequence[Source] = (),
    prune: bool = False,
) -> Added:
    """Store the records that are new or changed, making the corpus if need be."""
    return _refresh(root, index, analyser, on_failure, prune, lambda run: run.add(records, sources, prefix))


def update(
    root: Path,
    index: Index,
    analyser: Analyser,
    on_failure: OnFailure,
    prune: bool,
    progress: Callable[[int, int], None],
) -> Added:
    """Read the folders and files that were added again."""
    with reading(root) as snapshot:
        if not snapshot.inputs():
            raise CorpusError(
                f"{root}: it has no record of any folder or file, as it was filled from pipes, from Python "
                "or by an older kbindex; give them to `kbindex corpus add` once more"
            )
    return _refresh(root, index, analyser, on_failure, prune, lambda run: run.update(progress))


def _refresh(
    root: Path,
    index: Index,
    analyser: Analyser,
    on_failure: OnFailure,
    prune: bool,
    work: Callable[[Refresh], Added],
) -> Added:
    header = Header.of(index)
    is_new = _is_vacant(root, header)
    if not is_new and (stored := Header.read(root)).is_outdated:  # two analyses must not be mixed
        index = matching(root, stored, index)
        logging.getLogger(__name__).warning("%s: analysing its texts anew for this version of kbindex", root)
        reindex(root, index, analyser, lambda done, total: None, drop_names=False)
    with _writing(root):
        if is_new and not (root / HEADER).exists():
            _make_database(root / header.data, index)
            header.write(root)
        header = Header.read(root)
        index = matching(root, header, index)
        header.migrate(root)
        if prune:
            _drop_other_folders(root, header)
        with writable(root / header.data) as connection:
            keep_names(root / header.data, index)
            added = work(Refresh(connection, analyser(index), on_failure, prune))
        if prune:  # even if nothing was removed, as the last run may have been cut short here
            erase(root / header.data)
        _update_search(root, header, erase=prune)
        if added.added or added.replaced:
            with reading(root) as snapshot:
                warn_of_ambiguity(snapshot)
    return added


def remove(root: Path, identifiers: Iterable[Identifier]) -> Removed:
    """Erase documents. This needs no index."""
    Header.read(root)  # refuses what is not a corpus, before a lock is made there
    wanted = {key_of(identifier): identifier for identifier in identifiers}
    with _writing(root):
        header = Header.read(root)
        _drop_other_folders(root, header)  # an unfinished reindex has its own copies of the texts
        header.migrate(root)
        with writable(root / header.data) as connection:
            connection.execute("BEGIN IMMEDIATE")
            missing = tuple(identifier for key, identifier in wanted.items() if not delete(connection, key))
            forget_unused(connection)
            connection.commit()
        erase(root / header.data)
        _update_search(root, header, erase=True)
    return Removed(len(wanted) - len(missing), missing)


def reindex(
    root: Path, index: Index, analyser: Analyser, progress: Callable[[int, int], None], drop_names: bool
) -> Reindexed:
    """Analyse the texts into a new folder, which takes the place of the old one only when it is complete."""
    Header.read(root)
    with _writing(root):
        before = Header.read(root)
        if not drop_names:
            index = with_kept_names(root, before, index)
            if before.overlay and not index.overlay:
                raise CorpusError(
                    f"{root}: analysed with `names=` or `block=`, of which it has no copy yet; "
                    "give the same files, or `drop_names=True` to do without them"
                )
        header = Header.of(index)
        _drop_other_folders(root, before, header)
        with writable(root / before.data):  # which gives an older corpus the table of origins
            pass
        with reading(root) as old:
            size, reindexed = len(old), 0
            if before != header:
                _make_database(root / header.data, index)
                with writable(root / header.data) as connection:
                    added = Update(connection).run(_records(old, progress), analyser(index), _refuse_to_lose)
                    _follow(connection, old)
                reindexed = added.added + added.replaced
        keep_names(root / header.data, index)
        _update_search(root, header)
        header.write(root)
        _drop_other_folders(root, header)
    return Reindexed(reindexed, size - reindexed)


def _follow(connection: sqlite3.Connection, old: Snapshot) -> None:
    """Give a new database the old one's origins and inputs, and drop what that lost since a run stopped."""
    connection.execute("BEGIN IMMEDIATE")
    connection.execute("DELETE FROM documents WHERE key NOT IN seen")
    connection.execute("DELETE FROM origins")
    connection.executemany(
        "INSERT INTO origins SELECT row, ?, ?, ?, ? FROM documents WHERE key = ?", old.origins()
    )
    connection.execute("DELETE FROM inputs")
    connection.executemany("INSERT INTO inputs VALUES (?, ?, ?)", old.inputs())
    connection.commit()


def _records(snapshot: Snapshot, progress: Callable[[int, int], None]) -> Iterator[Record]:
    rows = snapshot.live_rows()
    for done, row in enumerate(rows):
        progress(done, len(rows))
        yield snapshot.record(int(row))


def _refuse_to_lose(failure: Failure) -> None:
    raise CorpusError(
        f"{failure.id}: {failure.error}; the corpus is as it was, so remove this document and reindex again"
    )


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
    raise CorpusError(f"{root}: exists and is not a corpus, so it is left alone; choose another `folder=`")


@contextmanager
def _writing(root: Path) -> Iterator[None]:
    if root.exists() and not os.access(root, os.W_OK):
        raise CorpusError(f"{root}: is read-only; change its permissions, or work on a copy")
    busy = CorpusError(f"{root}: another add, remove or reindex is writing it; wait until that ends")
    with locked(root, busy), plain_errors(root):
        yield


def _make_database(folder: Path, index: Index) -> None:
    if not database_in(folder).exists():
        shutil.rmtree(folder, ignore_errors=True)  # what is left there was derived from other rows
        folder.mkdir()
    with writable(folder, create=True):
        keep_names(folder, index)
    sync_tree(folder)


def _drop_other_folders(root: Path, *kept: Header) -> None:
    for path in root.iterdir():
        if DATA_FOLDER.fullmatch(path.name) and all(path.name != header.data for header in kept):
            with suppress(OSError):
                database_in(path).unlink()  # first, so that a half-deleted folder is never resumed
            shutil.rmtree(path, ignore_errors=True)


def _update_search(root: Path, header: Header, *, erase: bool = False) -> None:
    with closing(read_only(root / header.data)) as connection:
        snapshot = Snapshot(root, header, connection)
        update_segments(snapshot, erase=erase)
        update_blocks(snapshot)
