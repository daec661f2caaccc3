"""Read each source once, and keep its records on disk with numbers in place of titles.

Titles are numbered within a segment, which ends when its dictionary grows too large. The pages
stage then says which page each number stands for.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import polars as pl

from ..errors import DumpError
from ..readers.records import BadLines, DumpFile, ReadOptions, RecordBatch, RecordKind, Summary
from ..store.manifest import Input
from ..util.files import sha256
from .budget import Budget
from .numbering import Numbering

TITLE_COLUMNS = ("page", "target")
_BAD_SAMPLES = 5
_DESCRIBES_ONLY = "describes-only"  # a file that marks the segments of a source which adds no pages


class SpillSegment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def adds_pages(self) -> bool:
        return not (self.folder.parent / _DESCRIBES_ONLY).exists()

    def titles(self) -> pl.Series:
        return pl.read_parquet(self.folder / "titles.parquet", glob=False).to_series()

    def files(self, kind: RecordKind) -> list[Path]:
        return sorted(self.folder.glob(f"{kind.name}-*.parquet"))

    def frames(self, kind: RecordKind) -> Iterator[pl.DataFrame]:
        return (pl.read_parquet(file, glob=False) for file in self.files(kind))


def segments_in(folder: Path) -> list[SpillSegment]:
    return [SpillSegment(path) for path in sorted(folder.glob("segment-*"))]


class _SegmentWriter:
    def __init__(self, folder: Path, budget: Budget) -> None:
        self._folder = folder
        self._budget = budget
        self._numbering = Numbering()
        self._titles = pl.Series("title", dtype=pl.String)
        self._waiting: dict[RecordKind, list[pl.DataFrame]] = defaultdict(list)
        self._waiting_bytes = 0
        self._flushes = 0
        folder.mkdir()

    @property
    def full(self) -> bool:
        return len(self._numbering) > self._budget.rows(130)

    def add(self, batch: RecordBatch) -> None:
        frame = batch.frame.with_columns(
            self._numbered(column) for column in batch.frame if column.name in TITLE_COLUMNS
        )
        self._waiting[batch.kind].append(frame)
        self._waiting_bytes += int(frame.estimated_size()) + 16 * frame.height
        if self._waiting_bytes > self._budget.rows(8):
            self._flush()

    def _numbered(self, titles: pl.Series) -> pl.Series:
        if titles.has_nulls():
            nulls = titles.clear(titles.len()).cast(pl.UInt32)
            return nulls.scatter(titles.is_not_null().arg_true(), self._numbered(titles.drop_nulls()))
        numbers, firsts = self._numbering(titles.hash().to_numpy(writable=True))
        self._titles.append(titles.gather(firsts) + "")  # a copy, which lets go of the batch
        return pl.Series(titles.name, numbers)

    def _flush(self) -> None:
        for kind, frames in self._waiting.items():
            frame = pl.concat(frames)
            if kind is RecordKind.ANCHORS:
                frame = frame.group_by("target", "text").len("links")
            path = self._folder / f"{kind.name}-{self._flushes:05}.parquet"
            frame.write_parquet(path, compression="lz4", statistics=False)
        self._waiting.clear()
        self._waiting_bytes = 0
        self._flushes += 1

    def close(self) -> None:
        self._flush()
        self._titles.to_frame().write_parquet(
            self._folder / "titles.parquet", compression="lz4", statistics=False
        )


def spill(source: DumpFile, folder: Path, options: ReadOptions, budget: Budget) -> Input:
    rows: Counter[str] = Counter()
    bad_lines, segments = 0, 1
    bad_samples: list[str] = []
    dangling, date = 0, source.date
    if not source.adds_pages:
        (folder / _DESCRIBES_ONLY).touch()
    options = replace(options, memory=budget.spare, scratch=folder.parent)
    with ThreadPoolExecutor(1) as pool, budget.reading():
        digest = pool.submit(sha256, source.path)
        writer = _SegmentWriter(folder / "segment-00000", budget)
        for record in source.read(options):
            if isinstance(record, BadLines):
                bad_lines += record.lines.len()
                bad_samples += record.lines.head(_BAD_SAMPLES - len(bad_samples)).str.head(300).to_list()
            elif isinstance(record, Summary):
                dangling, date = dangling + record.dangling_ids, date or record.date
            elif record.frame.height:
                if writer.full:
                    writer.close()
                    writer = _SegmentWriter(folder / f"segment-{segments:05}", budget)
                    segments += 1
                rows[record.kind.value] += record.frame.height
                writer.add(record)
        writer.close()
    if bad_lines > max(rows.total(), 100):
        raise DumpError(f"{source.path}: most lines are bad, such as {bad_samples[0]!r}; download it again")
    if dangling > max(rows.total(), 100) and not options.partial:
        others = ", ".join(path.name for path in source.companions)
        raise DumpError(f"{source.path}: most of its ids are not in {others}; give the tables of one dump")
    if (
        not rows
        and source.kinds & {RecordKind.PAGES, RecordKind.LINKS}
        and RecordKind.TEXTS not in source.kinds
    ):
        raise DumpError(f"{source.path}: holds no pages or links, which the index needs; download it again")
    size, counts = source.path.stat().st_size, dict(sorted(rows.items()))
    return Input(source.path.name, digest.result(), size, counts, bad_lines, bad_samples, dangling, date)
