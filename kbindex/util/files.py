"""Hashing, locking and durable writing of files."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import KbindexError


def sha256(path: Path) -> str:
    """A file's digest, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def free_space(path: Path) -> int:
    """The bytes free on the disk where `path` is, or would be."""
    path = path.absolute()
    return shutil.disk_usage(next(place for place in (path, *path.parents) if place.exists())).free


def sync_tree(folder: Path) -> None:
    """`sync` a folder and all that it holds."""
    for path in (*folder.rglob("*"), folder):
        sync(path)


def sync(path: Path) -> None:
    """Wait until a file, or the list of a folder, is on its disk."""
    if not path.is_dir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
        return
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def replace_durably(new: Path, path: Path) -> None:
    """After a power cut, `path` is the old file or the whole new one."""
    sync(new)
    new.replace(path)
    sync(path.parent)


@contextmanager
def locked(folder: Path, busy: KbindexError) -> Iterator[None]:
    """Hold the only right to write in a folder, which is made for this, and removed if it is left empty."""
    path = folder / ".lock"
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            path.touch()
            inode = path.stat().st_ino
            held.enter_context(FileLock(path).acquire(blocking=False))
            # If its last holder removed the file meanwhile, this lock excludes no one.
            if path.stat().st_ino != inode:
                raise busy
        except (Timeout, FileNotFoundError):
            raise busy from None
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
                folder.rmdir()
