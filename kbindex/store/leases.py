"""Keep an index's data folder for as long as any process reads it, and no longer.

A reader keeps one of the folder's files open under a shared lock, which needs no right to write and ends
with its process. Windows needs no lock, as it refuses to delete an open file.
"""

import os
import shutil
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from ..errors import StoreError
from .manifest import NEXT_MANIFEST, Manifest

if sys.platform != "win32":
    import fcntl

_LOCKED_FILE = "names.lmdb"  # every index has it


class Lease:
    """While this object lives, no build removes `data`. The last lease on replaced data removes it."""

    def __init__(self, data: Path) -> None:
        self.data = data = data.resolve()  # a link to the index may be pointed elsewhere
        with suppress(OSError):  # the caller finds what is missing, and some file systems have no locks
            descriptor = os.open(data / _LOCKED_FILE, os.O_RDONLY)
            weakref.finalize(self, _release, descriptor, data)
            if sys.platform != "win32":
                fcntl.flock(descriptor, fcntl.LOCK_SH)


def lease_current(folder: Path, argument: str = "path") -> tuple[Manifest, Lease]:
    """The index in a folder, even if a build is replacing it at this moment."""
    while True:
        manifest = Manifest.read(folder, argument)
        lease = Lease(folder / manifest.data)
        if Manifest.read(folder) == manifest:
            return manifest, lease


def is_replaced(data: Path) -> bool:
    """Whether the index has another data folder now, and no build is about to make it this one."""
    with suppress(OSError):
        if f'"{data.name}"'.encode() in data.with_name(NEXT_MANIFEST).read_bytes():  # before it is renamed
            return False
    with suppress(OSError, StoreError):  # a missing or damaged manifest is no reason to remove anything
        current = Manifest.read(data.parent).data
        return current != data.name and data.with_name(current).is_dir()
    return False


def remove_if_unused(data: Path) -> None:
    """Remove a data folder that is replaced and has no lease."""
    locked = data / _LOCKED_FILE
    if not is_replaced(data):
        return
    with suppress(OSError):  # it is in use, or not ours to remove
        if sys.platform == "win32" or not locked.exists():
            locked.unlink(missing_ok=True)
        else:
            # NFS gives an exclusive lock only to a writer.
            with locked.open("r+b" if os.access(locked, os.W_OK) else "rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not is_replaced(data):
                    return
                locked.unlink()
        shutil.rmtree(data, ignore_errors=True)


def _release(descriptor: int, data: Path) -> None:
    os.close(descriptor)  # unlocking would also end the lease of a forked process
    remove_if_unused(data)
