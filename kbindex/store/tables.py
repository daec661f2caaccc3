"""Key-value tables, each one LMDB file that is written once, in key order."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from weakref import WeakValueDictionary

import lmdb

from ..util.locks import fork_safe_lock

_FIRST_MAP_SIZE = 1 << 20  # doubled as needed, since address space may be limited and Windows allocates it
_RECORDS_AT_ONCE = 1 << 16


class Table:
    """A finished table. Threads and `Index` objects share it, as LMDB opens a file once a process."""

    def __init__(self, path: Path) -> None:
        size = path.stat().st_size  # not the size of the map that wrote it, which the file records
        self._env = lmdb.open(str(path), size, subdir=False, readonly=True, lock=False, readahead=False)
        # Nothing ever writes, so a view into the map stays valid for as long as the table lives.
        self._views = self._env.begin(buffers=True)
        self._copies = self._env.begin()

    def view(self, key: bytes) -> bytes | memoryview:
        """A value without a copy; empty if there is none."""
        return self._views.get(key, b"")

    def views(self, keys: list[bytes]) -> Iterator[bytes | memoryview | None]:
        """The value of each key, if it has one, without a copy."""
        return map(self._views.get, keys)

    def joined(self, keys: list[bytes]) -> bytes:
        """The values of those keys that exist, end to end."""
        return b"".join(filter(None, self.views(keys)))

    def copies(self, keys: list[bytes]) -> Iterator[bytes | None]:
        """The value of each key, if it has one. Of a short value, a copy costs less than a view."""
        return map(self._copies.get, keys)


_open: WeakValueDictionary[tuple[int, int], Table] = WeakValueDictionary()
_opening = fork_safe_lock()


def open_table(path: Path) -> Table:
    """The process's one `Table` for a file, under any of its names: LMDB refuses to open it twice."""
    status = path.stat()
    with _opening:
        table = _open.get(key := (status.st_dev, status.st_ino))
        if table is None:
            table = _open[key] = Table(path.resolve())
        return table


class TableWriter:
    """Appends records, each with a greater key than the last."""

    def __init__(self, env: lmdb.Environment) -> None:
        self._env = env

    def append(self, items: Iterable[tuple[bytes, bytes | memoryview]]) -> None:
        rest = iter(items)
        # Kept as plain bytes, as so many tuples and views would keep the garbage collector running.
        while flat := list(map(bytes, chain.from_iterable(islice(rest, _RECORDS_AT_ONCE)))):
            while True:
                try:
                    self._put(zip(flat[::2], flat[1::2], strict=True))
                    break
                except lmdb.MapFullError:
                    self._env.set_mapsize(2 * self._env.info()["map_size"])

    def _put(self, records: Iterable[tuple[bytes, bytes]]) -> None:
        with self._env.begin(write=True) as transaction:
            given, added = transaction.cursor().putmulti(records, append=True)
        if added != given:  # LMDB drops such records silently
            raise RuntimeError(f"{self._env.path()}: {given - added} keys came out of order")


@contextmanager
def write_table(path: Path) -> Iterator[TableWriter]:
    """Create a table."""
    with lmdb.open(str(path), _FIRST_MAP_SIZE, subdir=False, lock=False, sync=False, mode=0o666) as env:
        yield TableWriter(env)
