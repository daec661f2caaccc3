"""Keep a large corpus's census beside its segments, so that a command need not join the names anew."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import numpy as np

from kbindex.store.columns import Columns, ColumnWriter
from kbindex.util.arrays import Array
from kbindex.util.files import sync_tree

from .census import Census, SegmentForms

LEAST_DOCUMENTS = 20_000  # with fewer, the work is not noticed


def census_folder(folder: Path, segments: Sequence[SegmentForms], live: Array) -> Path:
    """Its name changes with the documents, and with the numbering of their forms."""
    numbering = 0
    for segment in segments:
        numbering = crc32(segment.forms.columns["line"].tobytes(), numbering)
    return folder / f"census.{len(live)}.{np.count_nonzero(live)}.{numbering}"


def open_census(folder: Path, segments: Sequence[SegmentForms], live: Array) -> Census:
    """The kept one if it is current and whole, or else a new one."""
    return Census(segments, live, _kept(census_folder(folder, segments, live)))


def _kept(folder: Path) -> dict[str, Array] | None:
    with suppress(OSError, KeyError, ValueError):
        columns = Columns(folder)
        arrays = {name: columns[name] for name in Census.ARRAYS}
        if list(map(len, arrays.values())) == columns["sizes"].tolist():
            return arrays
    return None


def keep_census(folder: Path, segments: Sequence[SegmentForms], live: Array) -> None:
    """Every write pays for this once, or else every command after it would."""
    kept = census_folder(folder, segments, live)
    if np.count_nonzero(live) < LEAST_DOCUMENTS or _kept(kept):
        return
    for stale in folder.glob("census.*"):
        shutil.rmtree(stale, ignore_errors=True)
    arrays, writer = Census(segments, live).arrays, ColumnWriter(folder / "unfinished")
    for name, array in arrays.items():
        writer.append(name, array)
    writer.append("sizes", np.array([len(arrays[name]) for name in Census.ARRAYS]))
    sync_tree(writer.folder)
    writer.folder.rename(kept)
