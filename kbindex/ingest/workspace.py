"""The folder beside an index in which its successor is built, one resumable step at a time."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import lmdb
import polars as pl

from ..errors import BuildError, KbindexError
from ..store.publish import staging
from ..util.files import free_space, replace_durably, sync_tree

# After an error, finished steps are kept for resuming only if they are at least this large.
WORTH_KEEPING = 16 << 20

_RESULT = "done.json"
_NO_ROOM = re.compile(r"no space left|quota exceeded|file too large|requested and \d+ written", re.IGNORECASE)
_NEARLY_FULL = 1 << 20


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def place(self, name: str, depends_on: object) -> Path:
        """A step's folder, named for all that its result depends on, so that a stale one is never taken."""
        key = repr((_code_version(), depends_on))
        return self.folder / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def keep_only(self, places: list[Path]) -> None:
        stale = [path for path in self.folder.iterdir() if path not in places]
        for path in stale:
            if path.is_dir():
                (path / _RESULT).unlink(missing_ok=True)
        for path in stale:
            shutil.rmtree(path, ignore_errors=True)

    def tidy(self, least: int) -> bool:
        """Keep only the finished steps, and those only if they take `least` bytes. Says if any is left."""
        steps = [path for path in self.folder.iterdir() if finished(path)]
        if steps and size_of(steps) >= least:
            self.keep_only(steps)
            return True
        shutil.rmtree(self.folder, ignore_errors=True)
        return False


@cache
def _code_version() -> str:
    """Other code may mean something else by the same scratch files."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest() + pl.__version__


def _sizes(place: Path) -> dict[str, int]:
    files = (path for path in place.rglob("*") if path.is_file() and path.name != _RESULT)
    return {path.relative_to(place).as_posix(): path.stat().st_size for path in files}


def size_of(places: list[Path]) -> int:
    return sum(sum(_sizes(place).values()) for place in places)


def finished(place: Path) -> bool:
    """Whether a step came to its end, and still has all its files."""
    done = place / _RESULT
    return done.is_file() and json.loads(done.read_bytes())["sizes"] == _sizes(place)


def once(place: Path, step: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Run a step in its folder, unless an earlier build finished it there."""
    if not (place / _RESULT).exists():
        place.mkdir()
        record = {"result": step(), "sizes": _sizes(place)}
        sync_tree(place)
        (place / "result").write_text(json.dumps(record))
        replace_durably(place / "result", place / _RESULT)
    result: dict[str, Any] = json.loads((place / _RESULT).read_bytes())["result"]
    return result


@contextmanager
def workspace(target: Path) -> Iterator[Workspace]:
    """Hold the only right to build at `target`. A failed build leaves its finished steps for the next."""
    with staging(target) as folder:
        work = Workspace(folder / "steps")
        try:
            work.folder.mkdir(exist_ok=True)
            yield work
        except (Exception, pl.exceptions.PanicException) as error:
            known = error if isinstance(error, KbindexError) else _write_failure(error, target, folder)
            kept = False
            with suppress(OSError):  # the first error is the one to tell
                kept = work.tidy(WORTH_KEEPING)
            if known is None:
                raise
            note = f" (finished steps wait in {folder} for the next run)" if kept else ""
            raise type(known)(f"{known}{note}") from error
        shutil.rmtree(work.folder, ignore_errors=True)


def _write_failure(error: BaseException, target: Path, folder: Path) -> BuildError | None:
    """Each library has its own way to report a full disk, and LMDB and NumPy may not name it at all."""
    if _NO_ROOM.search(str(error)) or free_space(folder) < _NEARLY_FULL:
        return BuildError(f"{target}: the disk is full; free some space, or put `index=` on another disk")
    if isinstance(error, OSError | lmdb.Error):
        cause = " ".join(str(error).split())
        return BuildError(f"{target}: cannot be built ({cause}); check the permissions and the free space")
    return None
