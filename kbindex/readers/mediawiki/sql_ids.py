"""What the ids in a wiki's tables stand for. Only the titles of articles and categories are kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from weakref import finalize

import numpy as np
import polars as pl

from ...errors import DumpError
from ...util.arrays import Array, positions
from ...util.threads import in_threads
from ..allowance import Allowance
from ..namespaces import ARTICLE, CATEGORY
from ..records import ReadOptions
from .sql_rows import SqlTable

# The first two rows of every list of titles are null, and stand for these.
DANGLING, ELSEWHERE = 0, 1
LARGEST_ID = 2**31 - 1  # English Wikipedia's are under a tenth of this
_BYTES_A_TITLE = 60  # besides its text: its row, and its hash while the targets are looked up
_GROWTH = 1 << 16  # ids


class IdMap:
    """A row number for each id, in a mapped file: ids are dense, and links name them in no useful order."""

    def __init__(self, folder: Path | None) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        finalize(self, self._file.close)
        self._rows: Array = np.zeros(1, np.uint32)

    def set(self, ids: Array, rows: Array) -> None:
        if (needed := int(ids.max(initial=0)) + 2) > len(self._rows):
            # Zeros are written out, since a full disk under a sparse mapping would kill the process.
            while self._file.tell() < 4 * (needed + needed // 16):
                self._file.write(bytes(4 * _GROWTH))
            self._file.flush()
            self._rows = np.asarray(np.memmap(self._file, np.uint32, "r+"))
        self._rows[ids] = rows

    def __getitem__(self, ids: pl.Series) -> Array:
        rows: Array = self._rows.take(ids.fill_null(0).to_numpy(), mode="clip")  # no id is 0, or the last
        return rows


@dataclass(frozen=True, slots=True)
class Titles:
    """The rows of `page` or `linktarget`."""

    rows: IdMap
    titles: pl.Series
    namespaces: Array  # by row
    bad: pl.Series  # titles that are no text

    def of(self, rows: Array, namespace: int) -> pl.Series:
        """Null for rows of other namespaces."""
        return self.titles.gather(np.where(self.namespaces[rows] == namespace, rows, ELSEWHERE))


@dataclass(frozen=True, slots=True)
class Pages(Titles):
    """The rows of `page`."""

    ids: Array  # by row
    is_redirect: Array


def is_garbled(titles: pl.Series) -> pl.Series:
    """Which titles were not UTF-8, or held a control character."""
    return titles.str.contains("\ufffd", literal=True).fill_null(False)


def _frames(
    table: SqlTable, prefix: str, options: ReadOptions, bad: pl.Series, *more: str
) -> Iterator[pl.DataFrame]:
    """Frames of id, namespace, title and `kept`. Garbled titles are added to `bad`."""
    wanted = dict.fromkeys(("id", "namespace", *more), pl.Int64) | {"title": pl.String}
    parse = partial(table.rows, wanted={f"{prefix}{name}": dtype for name, dtype in wanted.items()})
    count = 0
    for rows in in_threads(parse, table.chunks(options)):
        frame = rows.rename(lambda name: name.removeprefix(prefix))
        if not frame["id"].fill_null(0).is_between(1, LARGEST_ID).all():
            raise DumpError(f"{table.path}: has an id outside 1 to {LARGEST_ID:,}; download it again")
        used = frame["namespace"].is_in([ARTICLE, CATEGORY]).fill_null(False)
        titles = frame["title"].fill_null("\ufffd")
        garbled = used & is_garbled(titles)
        bad.append(titles.filter(garbled) + "")
        count += frame.height
        yield frame.with_columns(kept=used & ~garbled)
    if not count:
        raise DumpError(f"{table.path}: the {table.name} table has no rows; download it again")


def _first_rows() -> pl.DataFrame:
    schema = {"title": pl.String, "namespace": pl.Int8, "id": pl.UInt32, "is_redirect": pl.Boolean}
    return pl.DataFrame([(None, -1, 0, False)] * 2, schema, orient="row")


def _kept(frame: pl.DataFrame, like: pl.DataFrame) -> pl.DataFrame:
    kept = frame.filter("kept").select(pl.col(name).cast(dtype) for name, dtype in like.schema.items())
    return kept.with_columns(pl.col("title") + "")  # a copy, which lets go of the other titles


def _size(titles: pl.Series) -> int:
    return _BYTES_A_TITLE * titles.len() + int(titles.str.len_bytes().cast(pl.Int64).sum())


def _numbers(kept: pl.Series, first: int) -> Array:
    return np.where(kept.to_numpy(), kept.cum_sum().to_numpy() + (first - 1), ELSEWHERE)


def load_pages(table: SqlTable, options: ReadOptions) -> Pages:
    """Read the `page` table."""
    rows, bad, pages = IdMap(options.scratch), pl.Series(dtype=pl.String), _first_rows()
    allowance = Allowance(options)
    for frame in _frames(table, "page_", options, bad, "is_redirect"):
        kept = _kept(frame, pages)
        if allowance.take(_size(kept["title"])):
            rows.set(frame["id"].to_numpy(), _numbers(frame["kept"], pages.height))
            pages.vstack(kept, in_place=True)
    allowance.require(f"the titles of {table.path.name}")
    titles, namespaces, ids, is_redirect = pages.rechunk()
    return Pages(rows, titles, namespaces.to_numpy(), bad, ids.to_numpy(), is_redirect.to_numpy())


def load_targets(table: SqlTable, pages: Pages, options: ReadOptions) -> Titles:
    """Targets share the titles of their pages. Missing articles are kept only for excerpts."""

    def hashed(titles: pl.Series, namespaces: Array) -> Array:
        hashes: Array = titles.hash().to_numpy() + namespaces.astype(np.uint64)
        return hashes

    hashes = hashed(pages.titles, pages.namespaces)
    order = np.append(np.argsort(hashes).astype(np.uint32), np.uint32(ELSEWHERE))
    hashes.sort()
    rows, bad = IdMap(options.scratch), pl.Series(dtype=pl.String)
    allowance = Allowance(options, _size(pages.titles))
    extra = _first_rows().select("title", "namespace").clear()
    for frame in _frames(table, "lt_", options, bad):
        namespaces = frame["namespace"].fill_null(-1).to_numpy()
        found = order[positions(hashes, hashed(frame["title"], namespaces))]
        new = frame["kept"] & pl.Series((found <= ELSEWHERE) & (options.partial | (namespaces == CATEGORY)))
        kept = _kept(frame.with_columns(kept=new), extra)
        if allowance.take(_size(kept["title"])):
            rows.set(frame["id"].to_numpy(), np.maximum(found, _numbers(new, len(hashes) + extra.height)))
            extra.vstack(kept, in_place=True)
    allowance.require(f"the titles of {table.path.name}")
    titles = pl.concat([pages.titles, extra["title"].rechunk()], rechunk=False)
    return Titles(rows, titles, np.append(pages.namespaces, extra["namespace"].to_numpy()), bad)
