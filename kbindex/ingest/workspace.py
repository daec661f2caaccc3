"""The folder beside an index in which its successor is built, one resumable step at a time."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import BuildError
from ..store.publish import require_replaceable, sync_tree

_RESULT = "done.json"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def place(self, name: str, depends_on: object) -> Path:
        """A step's folder, named for all that its result depends on, so that a stale one is never taken."""
        return self.folder / f"{name}-{hashlib.sha256(repr(depends_on).encode()).hexdigest()[:16]}"

    def keep_only(self, places: list[Path]) -> None:
        for path in self.folder.iterdir():
            if path not in places:
                shutil.rmtree(path)


def once(place: Path, step: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Run a step in its folder, unless an earlier build finished it there."""
    if not (place / _RESULT).exists():
        shutil.rmtree(place, ignore_errors=True)
        place.mkdir()
        (place / "result").write_text(json.dumps(step()))
        sync_tree(place)
        (place / "result").rename(place / _RESULT)
    result: dict[str, Any] = json.loads((place / _RESULT).read_bytes())
    return result


def forget(place: Path) -> None:
    """Mark a step as unfinished, before its files are taken away."""
    (place / _RESULT).unlink()


@contextmanager
def workspace(target: Path) -> Iterator[Workspace]:
    """Hold the only right to build at `target`. A failed build leaves its finished steps for the next."""
    require_replaceable(target)
    folder = target.with_name(f".{target.name}.building")
    (folder / "steps").mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise BuildError(
            f"{target}: another build is writing it; wait for it, or choose another --index"
        ) from None
    with lock:
        yield Workspace(folder / "steps")
        shutil.rmtree(folder, ignore_errors=True)
