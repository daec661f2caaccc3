"""Where compiled kernels are kept.

Numba's own cache ignores a folder that it cannot write, and fails if it can write none. This one reads
what was compiled into a read-only installation, and adds what is missing wherever the user may write.
"""

import hashlib
import logging
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from numba import config
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile, InTreeCacheLocator
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
_NOTICE = (
    "Compiling kbindex's inner loops, which takes a minute or two. Each is compiled when it is "
    "first used, or all at once by `kbindex compile`."
)


def writable_folder() -> Path | None:
    """The folder that takes new kernels, if there is any."""
    return next(filter(_is_writable, _folders()), None)


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _folders() -> Iterator[Path]:
    # Not inside the package: pip would leave the folder behind, and Python would import it as an empty one.
    yield Path(config.CACHE_DIR or Path(sys.prefix, "var", "cache", "kbindex")) / _folder_name()
    with suppress(RuntimeError):  # a user may have no home
        yield user_cache_path("kbindex", appauthor=False) / _folder_name()
    with suppress(OSError):
        yield _private_temporary_folder() / _folder_name()


@cache
def _folder_name() -> str:
    """It changes with any installed file. Numba watches a kernel's own file, but not those that it uses."""
    installed = distributions(name="kbindex", path=[str(_PACKAGE.parent)])
    checksums = [each.read_text("RECORD") or "" for each in installed]
    digest = hashlib.sha256(os.fsencode("".join([str(_PACKAGE), *checksums]))).hexdigest()
    return f"kernels-{sys.implementation.cache_tag}-{digest[:12]}"


def _private_temporary_folder() -> Path:
    if sys.platform == "win32":
        return Path(tempfile.gettempdir(), "kbindex")  # each user has their own
    folder = Path(tempfile.gettempdir(), f"kbindex-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077:  # another user could put code there
        raise PermissionError(folder)
    return folder


@cache
def _explain_the_wait() -> None:
    """Once for an installation, however many commands and workers compile."""
    try:
        if folder := writable_folder():
            (folder / "explained").touch(exist_ok=False)
    except FileExistsError:
        return
    except OSError:  # the disk is full
        folder = None
    unkept = "" if folder else " None can be kept: set NUMBA_CACHE_DIR to a folder that you can write."
    logging.getLogger(__name__).warning("%s%s", _NOTICE, unkept)


class _Files:
    """One kernel's machine code, in all the folders."""

    def __init__(self, name: str, source_stamp: object) -> None:
        self._name, self._source_stamp = name, source_stamp

    def load(self, key: object) -> object:
        for folder in _folders():
            with suppress(OSError):
                if code := self._in(folder).load(key):
                    return code
            if _is_writable(folder):  # code is saved in the first writable folder, never a later one
                break
        _explain_the_wait()
        return None

    def save(self, key: object, code: object) -> None:
        with suppress(OSError):  # a full disk costs the next run some time, and this one nothing
            if folder := writable_folder():
                self._in(folder).save(key, code)

    def _in(self, folder: Path) -> IndexDataCacheFile:
        return IndexDataCacheFile(str(folder), self._name, self._source_stamp)


class _Locator(InTreeCacheLocator):
    def ensure_cache_path(self) -> None:
        """`_Files` finds the folders, so nothing has to be writable."""


class _Serialiser(CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class KernelCache(FunctionCache):
    """Numba's cache of one function, in our folders."""

    _impl_class = _Serialiser

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{function.__module__}.{function.__qualname__}"
        self._cache_file = _Files(name, self._impl.locator.get_source_stamp())
