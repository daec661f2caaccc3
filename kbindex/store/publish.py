"""Put a finished index in place of the previous one, so that a crash at any point leaves one whole."""

import hashlib
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from ..errors import StoreError
from .index import GRAPH
from .manifest import MANIFEST, Manifest, StoredFile

_DATA_FOLDER = re.compile(r"data-[0-9a-f]{16}(-again)?")
_NEXT_MANIFEST = f".{MANIFEST}.next"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(data: Path) -> dict[str, StoredFile]:
    files = sorted(path for path in data.rglob("*") if path.is_file())
    return {
        path.relative_to(data).as_posix(): StoredFile(path.stat().st_size, sha256(path)) for path in files
    }


def fingerprint(files: dict[str, StoredFile], *settings: str) -> str:
    """The same for the same content.

    It leaves out the two stores whose bytes depend on how the work was batched. What they hold
    follows from the columns.
    """
    stable = [
        file.sha256 for name, file in files.items() if not name.startswith(GRAPH) and ".lmdb" not in name
    ]
    return hashlib.sha256(" ".join([*settings, *stable]).encode()).hexdigest()[:16]


def sync_tree(folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file():
            _sync(path)


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def require_replaceable(target: Path) -> None:
    """Refuse a place that holds anything but an index, or what an interrupted `publish` left."""
    if not target.exists():
        return
    if target.is_dir():
        names = {path.name for path in target.iterdir()} - {"lost+found"}
        ours = {name for name in names if _DATA_FOLDER.fullmatch(name) or name == _NEXT_MANIFEST}
        if names == ours or (MANIFEST in names and b'"fingerprint"' in (target / MANIFEST).read_bytes()):
            return
    raise StoreError(f"{target}: exists and is not an index, so it is left alone; choose another --index")


def publish(data: Path, manifest: Manifest, target: Path) -> Manifest:
    """Move `data` into `target`. Replacing the manifest, which names its data folder, is the swap."""
    target.mkdir(parents=True, exist_ok=True)
    name = f"data-{manifest.fingerprint}"
    if (target / MANIFEST).exists() and f'"{name}"'.encode() in (target / MANIFEST).read_bytes():
        name += "-again"
    shutil.rmtree(target / name, ignore_errors=True)
    shutil.move(data, target / name)
    manifest = replace(manifest, data=name)
    (target / _NEXT_MANIFEST).write_text(manifest.to_json())
    sync_tree(target / name)
    _sync(target / _NEXT_MANIFEST)
    (target / _NEXT_MANIFEST).replace(target / MANIFEST)
    for path in target.iterdir():
        if _DATA_FOLDER.fullmatch(path.name) and path.name != name:
            shutil.rmtree(path, ignore_errors=True)
    return manifest
