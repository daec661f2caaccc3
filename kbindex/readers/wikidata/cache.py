"""Keep what was filtered out of a Wikidata dump, since reading the whole takes hours."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import polars as pl

from ...errors import BuildError
from ...store.pipelines import home
from ...util.files import locked
from ..records import BadLines, ReadOptions, RecordBatch, RecordKind

READER_VERSION = 1  # goes up whenever the same dump would give other records
SMALLEST_KEPT = 32 << 20  # a smaller file is read again within seconds

_SOURCE = "source"  # the dump's path, which is written last and so marks a result as whole
_BAD_LINES = "BAD_LINES"

Batches = Iterator[RecordBatch | BadLines]


def cached(path: Path, wiki: str, options: ReadOptions, read: Callable[[], Batches]) -> Batches:
    """The batches of `read`, from an earlier run if there was one. No build fails for want of the cache."""
    size = path.stat().st_size
    folder = home() / "wikidata" / f"{wiki}-{options.language}{'-partial' * options.partial}-{_key(path)}"
    with ExitStack() as held:
        try:
            if size >= SMALLEST_KEPT:
                held.enter_context(locked(folder, BuildError("another build is using it")))
            usable = size >= SMALLEST_KEPT
        except (OSError, BuildError):
            usable = False
        if not usable:
            yield from read()
        elif parts := _parts(folder):
            for part in parts:
                options.advance(size // len(parts))
                yield _loaded(part)
        else:
            yield from _kept(read(), folder, path)


def _key(path: Path) -> str:
    status = path.stat()
    identity = (str(path.resolve()), status.st_size, status.st_mtime_ns, READER_VERSION)
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:16]


def _parts(folder: Path) -> list[Path]:
    """The files of a result, or none unless all are there as they were written."""
    parts = sorted(folder.glob("*.parquet"))
    with suppress(OSError):
        if (folder / _SOURCE).read_bytes().partition(b"\n")[0] == _digest(parts):
            return parts
    return []


def _digest(parts: list[Path]) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.name.encode() + part.read_bytes())
    return digest.hexdigest().encode()


def _loaded(part: Path) -> RecordBatch | BadLines:
    frame, name = pl.read_parquet(part, glob=False), part.stem.partition("-")[2]
    return BadLines(frame.to_series()) if name == _BAD_LINES else RecordBatch(RecordKind[name], frame)


def _kept(batches: Batches, folder: Path, path: Path) -> Batches:
    _empty(folder)
    _remove_outdated(folder.parent)
    writable, whole = True, False
    try:
        for number, batch in enumerate(batches):
            writable = writable and _written(batch, folder, number)
            yield batch
        with suppress(OSError):
            if writable:
                digest = _digest(sorted(folder.glob("*.parquet")))
                (folder / _SOURCE).write_bytes(digest + b"\n" + os.fsencode(path.resolve()))
                whole = True
    finally:
        if not whole:
            _empty(folder)


def _written(batch: RecordBatch | BadLines, folder: Path, number: int) -> bool:
    name, frame = (
        (_BAD_LINES, batch.lines.to_frame())
        if isinstance(batch, BadLines)
        else (batch.kind.name, batch.frame)
    )
    try:
        frame.write_parquet(folder / f"{number:07}-{name}.parquet", compression_level=1, statistics=False)
    except (OSError, pl.exceptions.PolarsError):
        _empty(folder)  # the disk may be full, and the build needs it more
        return False
    return True


def _empty(folder: Path) -> None:
    for file in (folder / _SOURCE, *folder.glob("*.parquet")):
        with suppress(OSError):
            file.unlink()


def _remove_outdated(cache: Path) -> None:
    """Remove the results whose dump has since been changed or deleted."""
    for mark in cache.glob(f"*/{_SOURCE}"):
        with suppress(OSError):
            dump = Path(os.fsdecode(mark.read_bytes().partition(b"\n")[2]))
            if not (dump.exists() and mark.parent.name.endswith(_key(dump))):
                shutil.rmtree(mark.parent)
