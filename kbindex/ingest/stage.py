"""What a stage is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from ..readers.records import RecordKind
from ..store.columns import Columns, ColumnWriter
from ..store.index import COLUMNS
from ..store.manifest import Input
from ..util.arrays import Array
from .budget import Budget
from .spill import TITLE_COLUMNS, SpillSegment

NONE = 0xFFFFFFFF  # in place of an entity


@dataclass(frozen=True, slots=True)
class Report:
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Output:
    """A stage's folder: its part of the index, and scratch files that only the build reads."""

    folder: Path

    @property
    def index(self) -> Path:
        return self.folder / "index"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    def columns(self) -> Columns:
        return Columns(self.index / COLUMNS)

    def column_writer(self) -> ColumnWriter:
        return ColumnWriter(self.index / COLUMNS)


@dataclass(frozen=True, slots=True)
class BuildState:
    """The build so far."""

    language: str
    partial: bool
    budget: Budget
    inputs: list[Input]
    segments: list[SpillSegment]
    stop_words: list[str]
    check: Callable[[], None]  # raises once the build has been stopped
    encoder: Path | None = None
    outputs: dict[str, Output] = field(default_factory=dict)  # of finished stages
    counts: dict[str, int] = field(default_factory=dict)

    def rows(self, kind: RecordKind) -> int:
        return sum(source.rows.get(kind.value, 0) for source in self.inputs)

    def page_titles(self) -> pl.Series:
        return pl.read_parquet(self.outputs["pages"].scratch / "titles.parquet", glob=False).to_series()

    def page_array(self, name: str) -> Array:
        """An array by page number from the pages stage, with one more item for missing pages."""
        array: Array = np.load(self.outputs["pages"].scratch / f"{name}.npy", mmap_mode="r")
        return np.asarray(array)

    def frames(self, kind: RecordKind, size: int = 1 << 20) -> Iterator[pl.DataFrame]:
        """The records of one kind, with page numbers in place of titles."""
        for frame in numbered_frames(self.segments, self.outputs["pages"], kind, size):
            self.check()
            yield frame

    def entity_frames(self, kind: RecordKind, size: int = 1 << 20) -> Iterator[pl.DataFrame]:
        """The records whose page is itself an entity, with `entity` in place of `page`."""
        entity_of, is_entity = self.page_array("entity"), self.page_array("is-entity")
        for frame in self.frames(kind, size):
            pages = frame["page"].to_numpy()
            yield frame.drop("page").with_columns(entity=entity_of[pages]).filter(is_entity[pages])


def numbered_frames(
    segments: list[SpillSegment], pages: Output, kind: RecordKind, size: int
) -> Iterator[pl.DataFrame]:
    for number, segment in enumerate(segments):
        for whole in segment.frames(kind):
            page_of = np.load(pages.scratch / f"segment-{number}.npy", mmap_mode="r")
            for frame in whole.iter_slices(size):
                yield frame.with_columns(
                    pl.Series(name, page_of[frame[name].fill_null(len(page_of) - 1).to_numpy()])
                    for name in TITLE_COLUMNS
                    if name in frame.columns
                )


def concat(frames: Iterator[pl.DataFrame], **schema: type[pl.DataType]) -> pl.DataFrame:
    """The given columns of all frames, of which there may be none."""
    return pl.concat([pl.DataFrame(schema=schema), *(frame.select(*schema) for frame in frames)])


def append_strings(columns: ColumnWriter, name: str, strings: pl.Series) -> None:
    for start in range(0, max(strings.len(), 1), 1 << 20):
        columns.append_strings(name, strings.slice(start, 1 << 20).to_list())
