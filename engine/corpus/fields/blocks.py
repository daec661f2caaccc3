"""The fields as columns: a Parquet file of cells for each block of rows, derived from the database.

A file is named `AFTER-LAST-LIVE`, by the rows that it covers and how many of them were live. Rows are only
added and freed, so the name tells whether the file can serve a snapshot. The database gives what it lacks.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kbindex.errors import CorpusError
from kbindex.util.arrays import Array
from kbindex.util.files import replace_durably

from ..storage.snapshot import Snapshot
from .cells import Cell, cell_of, leaves, printable
from .dates import names_dates

if TYPE_CHECKING:
    import polars as pl

FOLDER = "fields-1"  # change the number when values are read in another way
BLOCK_ROWS = 65_536
_ROW_GROUP = 16_384  # cells lie in order of field, so that reading one field skips the others


class _Block(NamedTuple):
    after: int
    last: int
    live: int

    @property
    def name(self) -> str:
        return f"{self.after}-{self.last}-{self.live}.parquet"


def update_blocks(snapshot: Snapshot) -> None:
    """Afterwards no file holds a freed row. Only the holder of the corpus's lock may call this."""
    folder, live = snapshot.folder / FOLDER, snapshot.live_mask()
    blocks = list(_blocks(snapshot, live))
    for block in blocks:
        if _mapped(folder / block.name) is None:
            folder.mkdir(exist_ok=True)
            cells = collected(_cells(snapshot, block, live)).sort("field", maintain_order=True)
            packed = BytesIO()  # so that a full disk is an OSError
            cells.write_parquet(packed, compression="lz4", row_group_size=_ROW_GROUP)
            (folder / "unfinished").write_bytes(packed.getbuffer())
            replace_durably(folder / "unfinished", folder / block.name)
    for stale in set(folder.glob("*")) - {folder / block.name for block in blocks}:
        stale.unlink()
    for other in set(snapshot.folder.glob("fields-*")) - {folder}:
        shutil.rmtree(other)


def open_cells(snapshot: Snapshot, live: Array) -> "pl.LazyFrame | None":
    """The `field`, the `row` and the members of `Cell` for each value, or None if there are no fields."""
    if not (blocks := [_cells(snapshot, block, live) for block in _blocks(snapshot, live)]):
        return None
    import polars as pl

    return pl.concat(blocks)


def collected(cells: "pl.LazyFrame") -> "pl.DataFrame":
    import polars as pl

    try:
        return cells.collect()
    except (OSError, pl.exceptions.ComputeError) as error:
        raise CorpusError(
            f"the columns of the corpus's fields cannot be read ({error}); delete its folder "
            f"documents-*/{FOLDER}, which `kbindex corpus reindex` makes again"
        ) from error


def _blocks(snapshot: Snapshot, live: Array) -> Iterator[_Block]:
    """Those that have any fields."""
    for after in range(0, snapshot.last_row, BLOCK_ROWS):
        last = min(after + BLOCK_ROWS, snapshot.last_row)
        if next(snapshot.scan_fields(after, last), None):
            yield _Block(after, last, int(live[after + 1 : last + 1].sum()))


def _cells(snapshot: Snapshot, block: _Block, live: Array) -> "pl.LazyFrame":
    import polars as pl

    for path in (snapshot.folder / FOLDER).glob(f"{block.after}-*-*.parquet"):
        stored = _Block(*map(int, path.stem.split("-")))
        still = live[stored.after + 1 : stored.last + 1]
        if stored.last <= block.last and stored.live >= still.sum() and (cells := _mapped(path)) is not None:
            if stored.live > still.sum():
                cells = cells.filter(pl.col("row").is_in((still.nonzero()[0] + stored.after + 1).tolist()))
            return (
                cells
                if stored.last == block.last
                else pl.concat([cells, _read(snapshot, stored.last, block.last)])
            )
    return _read(snapshot, block.after, block.last)


def _mapped(path: Path) -> "pl.LazyFrame | None":
    """An open file outlasts its replacement by a writer. One that is missing or cut short gives None."""
    import polars as pl

    with suppress(OSError, pl.exceptions.PolarsError), path.open("rb") as file:
        cells = pl.scan_parquet(file)
        cells.collect_schema()
        return cells
    return None


def _read(snapshot: Snapshot, after: int, last: int) -> "pl.LazyFrame":
    import polars as pl

    remembered = lru_cache(BLOCK_ROWS, typed=True)(cell_of)
    by_field = defaultdict(list)
    for row, fields in snapshot.scan_fields(after, last):
        for name, value in leaves(fields):
            by_field[name].append((row, value))
    names, rows, cells = [], [], []
    for name, found in by_field.items():
        dated = names_dates(name)
        names += [printable(name)] * len(found)
        rows += [row for row, _ in found]
        cells += [remembered(value, dated) for _, value in found]
    kinds = {str: pl.String, int: pl.Int64, bool: pl.Boolean, float: pl.Float64}
    members = [
        pl.Series(name, [cell[at] for cell in cells], kinds[kind])
        for at, (name, kind) in enumerate(Cell.__annotations__.items())
    ]
    return pl.LazyFrame([pl.Series("field", names, pl.String), pl.Series("row", rows, pl.Int64), *members])
