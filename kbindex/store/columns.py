"""Memory-mapped columns: headerless little-endian arrays in files named `<column>.<dtype>`."""

import mmap
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import SupportsIndex

import numpy as np

from ..util.arrays import Array, Ragged, offsets_of


def map_file(path: Path) -> Array:
    """A column as a read-only array."""
    dtype = np.dtype(path.suffix[1:])
    with path.open("rb") as file:
        size = path.stat().st_size // dtype.itemsize * dtype.itemsize  # a build may be appending to it
        return np.frombuffer(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) if size else b"", dtype)


class Strings:
    """A mapped list of strings. `find` and `starting_with` need it sorted."""

    def __init__(self, utf8: Ragged) -> None:
        self._utf8 = utf8
        self._offsets = utf8.offsets.data
        self._bytes = utf8.values.data

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: SupportsIndex) -> str:
        row = row.__index__()
        return str(self._bytes[self._offsets[row] : self._offsets[row + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def take(self, rows: Array) -> list[str]:
        """Many at once, several times as fast as one by one."""
        taken = self._utf8.take(rows)
        return np.insert(taken.values, taken.offsets[1:], 0).tobytes().decode().split("\0")[:-1]

    def find(self, string: str) -> int | None:
        row = bisect_left(self, string)
        return row if row < len(self) and self[row] == string else None

    def starting_with(self, prefix: str) -> range:
        return range(bisect_left(self, prefix), bisect_left(self, prefix + "\U0010ffff"))


class Columns:
    """The columns in one folder, all mapped at once so that a later rebuild cannot mix in others."""

    def __init__(self, folder: Path) -> None:
        self._arrays = {path.stem: map_file(path) for path in folder.iterdir()}

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def ragged(self, name: str) -> Ragged:
        return Ragged(self[f"{name}-offsets"], self[name])

    def strings(self, name: str) -> Strings:
        return Strings(self.ragged(name))


class ColumnWriter:
    """Writes columns piece by piece, so that none has to fit in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._ends: dict[str, int] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def append(self, name: str, values: Array) -> None:
        with (self.folder / f"{name}.{values.dtype.name}").open("ab") as file:
            file.write(np.ascontiguousarray(values).reshape(-1).data)

    def append_lengths(self, name: str, lengths: Array) -> None:
        """Extend the offsets of the ragged column `name` by rows of these lengths."""
        offsets = offsets_of(lengths) + self._ends.get(name, 0)
        self.append(f"{name}-offsets", offsets[name in self._ends :])
        self._ends[name] = int(offsets[-1])

    def append_ragged(self, name: str, rows: Ragged) -> None:
        self.append_lengths(name, rows.lengths())
        self.append(name, rows.values)

    def append_strings(self, name: str, strings: list[str]) -> None:
        """Append strings, none of which may hold a NUL."""
        utf8 = np.frombuffer("\0".join([*strings, ""]).encode(), np.uint8)
        self.append_lengths(name, np.diff(np.flatnonzero(utf8 == 0), prepend=-1) - 1)
        self.append(name, utf8[utf8 != 0])
