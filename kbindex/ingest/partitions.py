"""Group more rows than fit in memory, by hash partitioning them into files."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl


class Partitions:
    """Rows by the top bits of a UInt64 column, so that the partitions come back in its order."""

    def __init__(self, folder: Path, column: str, rows: int, most: int) -> None:
        count = max(1 << (rows // most).bit_length(), 2)
        self._partition = pl.col(column) // pl.lit((1 << 64) // count, pl.UInt64)
        self._folder = folder
        self._files: dict[int, list[Path]] = {}
        folder.mkdir()

    def add(self, frame: pl.DataFrame) -> None:
        parts = frame.with_columns(part=self._partition).partition_by("part", as_dict=True, include_key=False)
        for (number,), part in parts.items():
            files = self._files.setdefault(number, [])
            files.append(self._folder / f"{number}-{len(files)}.parquet")
            part.write_parquet(files[-1], compression="lz4", statistics=False)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """Each partition, once."""
        for _, files in sorted(self._files.items()):
            yield pl.concat([pl.read_parquet(file, glob=False) for file in files])
            for file in files:
                file.unlink()


class ByEntity:
    """Rows by ranges of their `entity`, the lowest first."""

    def __init__(self, folder: Path, entities: int, rows: int, most: int) -> None:
        self.entities = entities
        self._partitions = Partitions(folder, "place", rows, most)
        self._place = pl.col("entity").cast(pl.UInt64) * pl.lit(((1 << 64) - 1) // entities, pl.UInt64)

    def add(self, frame: pl.DataFrame) -> None:
        self._partitions.add(frame.with_columns(place=self._place))

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (part.drop("place") for part in self._partitions)
