"""The files of a matrix: NumPy, Parquet and CSV."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array
from kbindex.util.files import replace_durably

from ...documents.records import Identifier
from .scoring import Tile

if TYPE_CHECKING:
    import polars as pl

Scored = tuple[Array, Array, Array]  # the positions of the first and second documents, and the scores

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")


@contextmanager
def replacing(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Drafts, each alone in a hidden folder, that take the places of `paths` once all are written."""
    for path in paths:
        if not path.parent.is_dir():
            raise QueryError(f"{path.parent}: no such folder; make it first")
        if path.exists() and not path.is_file():
            raise QueryError(f"{path}: exists and is not a plain file; choose another name")
    with ExitStack() as stack:
        places = [path.resolve() for path in paths]
        folders = [stack.enter_context(TemporaryDirectory(".part", ".matrix-", p.parent)) for p in places]
        drafts = [Path(folder, path.name) for folder, path in zip(folders, paths, strict=True)]
        yield drafts
        for draft, place in zip(drafts, places, strict=True):
            replace_durably(draft, place)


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
    """An id that a spreadsheet would run as a formula gets a leading apostrophe."""
    cells = [f"'{name}" if isinstance(name, str) and _FORMULA.match(name) else name for name in ids]
    with path.open("wb") as file:
        # Excel reads UTF-8 only after a byte order mark, and other programs are better off without one.
        file.write("a,b,score\n".encode("utf-8" if all(str(name).isascii() for name in ids) else "utf-8-sig"))
        for frame in _frames(cells, rows):
            file.write(frame.write_csv(include_header=False, quote_style="non_numeric").encode())


def write_parquet(path: Path, ids: list[Identifier], rows: Iterable[Scored]) -> None:
    """In parts beside `path`, which are then joined, as Polars cannot append to a file."""
    import polars as pl

    parts = []
    try:
        for number, frame in enumerate(_frames(ids, rows)):
            parts.append(path.with_name(f"{number}.part"))
            frame.write_parquet(parts[-1])
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)
    except pl.exceptions.PolarsError as error:
        raise QueryError(f"{path.name}: cannot be written ({error}); check the free space") from error


def _frames(ids: list[Identifier], rows: Iterable[Scored]) -> Iterator["pl.DataFrame"]:
    import polars as pl

    if all(isinstance(name, int) and abs(name) < 2**63 for name in ids):
        names = pl.Series(ids, dtype=pl.Int64)
    else:
        names = pl.Series([str(name).encode(errors="backslashreplace").decode() for name in ids])
    for a, b, scores in rows:
        yield pl.DataFrame({"a": names.gather(a), "b": names.gather(b), "score": scores})
