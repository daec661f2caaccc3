"""The files of a matrix: NumPy, Parquet and CSV."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kbindex.util.arrays import Array

from ...documents.records import Identifier
from ...render.tables import inert, write_csv_frames, write_parquet_frames
from ...results.flat import as_text
from .scoring import Tile

if TYPE_CHECKING:
    import polars as pl

Scored = tuple[Array, Array, Array]  # the positions of the first and second documents, and the scores


def write_square(path: Path, size: int, tiles: Iterable[Tile]) -> None:
    """Not through a memory map, which would turn a full disk into a crash."""
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (size, size)}
        np.lib.format.write_array_header_1_0(file, header)
        start = file.tell()
        for a, b, scores in tiles:
            for rows, columns, block in ((a, b, scores), (b, a, scores.T)):
                for row, values in enumerate(block.astype("<f8"), rows.start):
                    file.seek(start + 8 * (row * size + columns.start))
                    file.write(values.tobytes())


def write_csv(path: Path, ids: list[Identifier], rows: Iterable[Scored]) -> None:
    cells = [inert(name) if isinstance(name, str) else name for name in ids]
    write_csv_frames(
        path, ("a", "b", "score"), _frames(cells, rows), all(str(name).isascii() for name in ids)
    )


def write_parquet(path: Path, ids: list[Identifier], rows: Iterable[Scored]) -> None:
    write_parquet_frames(path, _frames(ids, rows))


def _frames(ids: list[Identifier], rows: Iterable[Scored]) -> Iterator["pl.DataFrame"]:
    import polars as pl

    if all(isinstance(name, int) and abs(name) < 2**63 for name in ids):
        names = pl.Series(ids, dtype=pl.Int64)
    else:
        names = pl.Series(list(map(as_text, ids)))
    for a, b, scores in rows:
        yield pl.DataFrame({"a": names.gather(a), "b": names.gather(b), "score": scores})
