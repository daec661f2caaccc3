"""Check every byte of an index against its manifest."""

from pathlib import Path

from ..errors import StoreError
from ..util.files import sha256
from ..util.threads import in_threads
from .index import IndexPath, index_folder
from .leases import Lease, lease_current
from .manifest import MANIFEST, Manifest

_FIX = "copy or build the index again"


def verify(index: IndexPath = None) -> Manifest:
    """Check every file of an index against its checksum.

    Args:
        index: The index's folder. By default `$KBINDEX`, else `./kb`.

    Returns:
        The index's manifest.

    Raises:
        StoreError: A file is missing, damaged or no part of the index.

    Example:
        >>> kbindex.verify("kb").language
        'en'
    """
    return lease_verified(index_folder(index))[0]


def lease_verified(folder: Path) -> tuple[Manifest, Lease]:
    """What `verify` returns, with a lease on the data that it checked."""
    manifest, lease = lease_current(folder, "index")
    if (folder / MANIFEST).read_text("utf-8") != manifest.to_json() and Manifest.read(folder) == manifest:
        raise StoreError(f"{folder / MANIFEST}: does not match its own checksum; {_FIX}")
    data = lease.data
    for path in sorted(data.rglob("*")):
        if not path.is_dir() and path.relative_to(data).as_posix() not in manifest.files:
            raise StoreError(f"{path}: no part of the index; remove it")
    if names := _damaged_files(data, manifest):
        others = f", like {len(names) - 1:,} more" if names[1:] else ""
        raise StoreError(f"{data / names[0]}: missing or damaged{others}; {_FIX}")
    return manifest, lease


def _damaged_files(data: Path, manifest: Manifest) -> list[str]:
    """The names of the files that are missing or do not match their checksums."""

    def whole(name: str) -> bool:
        return (data / name).is_file() and sha256(data / name) == manifest.files[name].sha256

    return [
        name for name, ok in zip(manifest.files, in_threads(whole, manifest.files), strict=True) if not ok
    ]
