"""Put a finished index in place of the previous one, so that a crash at any point leaves one whole."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from ..errors import BuildError, StoreError
from ..util.files import locked, replace_durably, sha256, sync, sync_tree
from ..util.threads import in_threads
from .index import GRAPH
from .leases import remove_if_unused
from .manifest import DATA_FOLDER, MANIFEST, NEXT_MANIFEST, Manifest, StoredFile


def checksums(data: Path) -> dict[str, StoredFile]:
    """Every file under a folder, by its relative path."""
    files = sorted(path for path in data.rglob("*") if path.is_file())
    return {
        path.relative_to(data).as_posix(): StoredFile(path.stat().st_size, digest)
        for path, digest in zip(files, in_threads(sha256, files), strict=True)
    }


def fingerprint(files: dict[str, StoredFile], *settings: str) -> str:
    """The same for the same content.

    It leaves out the two stores whose bytes depend on how the work was batched, and the vectors, whose
    last bits depend on the machine's arithmetic. What they hold follows from the other files.
    """
    derived = GRAPH, "columns/vectors-"
    stable = [
        file.sha256 for name, file in files.items() if not name.startswith(derived) and ".lmdb" not in name
    ]
    return hashlib.sha256(" ".join([*settings, *stable]).encode()).hexdigest()[:16]


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """The folder beside an index in which one build or `unpack` at a time prepares its successor."""
    require_replaceable(target)
    folder = target.with_name(f".{target.name}.building")
    busy = BuildError(f"{target}: another build or unpack is writing it; wait, or choose another `index=`")
    with locked(folder, busy):
        yield folder


def belongs_to_index(path: Path, root: Path) -> bool:
    """Whether a file is part of an index that lies under `root`, to which its path is relative."""
    if path.name == MANIFEST:
        return any(DATA_FOLDER.fullmatch(other.name) for other in (root / path).parent.iterdir())
    return any(DATA_FOLDER.fullmatch(folder.name) for folder in path.parents)


def require_replaceable(target: Path) -> None:
    """Refuse a place that holds anything but an index, or what an interrupted `publish` left."""
    if not target.exists():
        return
    if target.is_dir():
        names = {path.name for path in target.iterdir()} - {"lost+found"}
        ours = {name for name in names if DATA_FOLDER.fullmatch(name) or name == NEXT_MANIFEST}
        if names == ours or (MANIFEST in names and (ours or _has_our_manifest(target))):
            if not os.access(target, os.W_OK):
                raise StoreError(f"{target}: is read-only; choose another `index=`")
            return
    raise StoreError(f"{target}: exists and is not an index, so it is left alone; choose another `index=`")


def _has_our_manifest(target: Path) -> bool:
    content = (target / MANIFEST).read_bytes()
    return b'"fingerprint"' in content and b'"format_version"' in content


def publish(data: Path, manifest: Manifest, target: Path) -> Manifest:
    """Move `data` into `target`. Replacing the manifest, which names its data folder, is the swap.

    Earlier data that is still being read stays, for its last reader to remove.
    """
    target.mkdir(parents=True, exist_ok=True)
    (target / NEXT_MANIFEST).unlink(missing_ok=True)
    _remove_unused(target)
    endings = chain(("", "-again"), (f"-again{number}" for number in count(2)))
    names = (f"data-{manifest.fingerprint}{ending}" for ending in endings)
    name = next(name for name in names if not (target / name).exists())
    manifest = replace(manifest, data=name)
    try:
        (target / NEXT_MANIFEST).write_text(manifest.to_json())  # first, so that no reader removes the data
        shutil.move(data, target / name)  # a copy, if the target is a disk of its own
        sync_tree(target / name)
        sync(target)
    except BaseException:
        shutil.rmtree(target / name, ignore_errors=True)
        (target / NEXT_MANIFEST).unlink(missing_ok=True)
        raise
    replace_durably(target / NEXT_MANIFEST, target / MANIFEST)
    sync(target.parent)
    _remove_unused(target)
    return manifest


def _remove_unused(target: Path) -> None:
    for path in target.iterdir():
        if DATA_FOLDER.fullmatch(path.name):
            remove_if_unused(path)
