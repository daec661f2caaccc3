"""The inverted index on disk: immutable folders of mapped columns, each for a range of rows."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kbindex.store.columns import Columns, ColumnWriter
from kbindex.util.arrays import Array, Ragged, run_starts
from kbindex.util.files import sync_tree

from ..storage.snapshot import Snapshot
from .postings import postings_of

FOLDER = "search"
POSTINGS_AT_ONCE = 1_000_000  # bounds the memory of writing and of merging
FAN_IN = 4

Postings = tuple[Array, Array, Array]  # keys, rows and weights, side by side


@dataclass(frozen=True, slots=True)
class Segment:
    """Its folder's name gives `after`, `last` and the number of its documents."""

    folder: Path
    after: int  # it covers the rows after this one
    last: int
    rows: Array
    lengths: Array  # of those rows' documents, in words
    keys: Array  # sorted
    postings: Ragged  # the sorted rows of each key
    weights: Array  # beside `postings.values`

    @classmethod
    def open(cls, folder: Path) -> Self:
        after, last, size = map(int, folder.name.split("-"))
        columns = Columns(folder)
        rows, lengths, keys, weights = (columns[name] for name in ("rows", "lengths", "keys", "weights"))
        postings = columns.ragged("postings")
        if not (
            len(rows) == len(lengths) == size
            and len(keys) == len(postings)
            and len(weights) == len(postings.values) == postings.offsets[-1]
        ):
            raise ValueError(f"{folder} is cut short")
        return cls(folder, after, last, rows, lengths, keys, postings, weights)

    def between(self, low: np.uint64, high: np.uint64 | None) -> Postings:
        """The postings of the keys from `low` up to `high`."""
        first = self.keys.searchsorted(low)
        end = len(self.keys) if high is None else self.keys.searchsorted(high)
        offsets = self.postings.offsets[first : end + 1]
        span = slice(offsets[0], offsets[-1])
        return self.keys[first:end].repeat(np.diff(offsets)), self.postings.values[span], self.weights[span]


def update_segments(snapshot: Snapshot, *, erase: bool = False) -> None:
    """Bring the inverted index up to date. Only the holder of the corpus's lock may call this.

    With `erase`, no segment keeps the hashed words of a removed document.
    """
    folder = snapshot.folder / FOLDER
    segments = open_segments(snapshot)
    for stale in set(folder.glob("*")) - {segment.folder for segment in segments}:
        shutil.rmtree(stale, ignore_errors=True)
    live = snapshot.live_mask()
    segments = _tidied(segments, live)
    if erase:
        segments = [each if live[each.rows].all() else _merged([each], live) for each in segments]
    for segment in write_segments(snapshot, covered(segments), folder):
        segments = _tidied([*segments, segment], live)


def covered(segments: Sequence[Segment]) -> int:
    """The last row that is indexed."""
    return segments[-1].last if segments else 0


def open_segments(snapshot: Snapshot) -> list[Segment]:
    """The segments that cover the rows from the first on, with no gap.

    A damaged one ends the run, as the database can give its rows again. A merged one outranks its sources.
    """
    folder = snapshot.folder / FOLDER
    while True:
        paths, found = set(folder.glob("*-*-*")), []
        for path in paths:
            with suppress(OSError, KeyError, ValueError):
                found.append(Segment.open(path))
        if paths == set(folder.glob("*-*-*")):  # or else a merge has just ended
            break
    chain: list[Segment] = []
    for segment in sorted(found, key=lambda segment: (segment.after, -segment.last, len(segment.rows))):
        if segment.after == covered(chain) and segment.last <= snapshot.last_row:
            chain.append(segment)
    return chain


def write_segments(snapshot: Snapshot, after: int, folder: Path) -> Iterator[Segment]:
    """File the documents that come after a row."""
    documents = snapshot.scan(after)
    while True:
        indexed, size = [], 0
        for row, (profile, search_fields) in documents:
            indexed.append((row, search_fields.counts.sum(), *postings_of(profile, search_fields)))
            size += len(indexed[-1][2])
            if size >= POSTINGS_AT_ONCE:
                break
        if not indexed:
            return
        numbers, lengths, keys, weights = zip(*indexed, strict=True)
        rows = np.array(numbers, np.uint32)
        postings = np.concatenate(keys), rows.repeat(list(map(len, keys))), np.concatenate(weights)
        yield _write(folder, after, numbers[-1], rows, np.array(lengths, np.uint32), [postings])
        after = numbers[-1]


def _tidied(segments: list[Segment], live: Array) -> list[Segment]:
    """Merge from the first segment that is half freed, or small beside all those after it."""
    sizes = [np.count_nonzero(live[segment.rows]) for segment in segments]
    for at, segment in enumerate(segments):
        later = sum(sizes[at + 1 :])
        if 2 * sizes[at] < len(segment.rows) or (later and later >= (FAN_IN - 1) * sizes[at]):
            return [*segments[:at], _merged(segments[at:], live)]
    return segments


def _merged(segments: list[Segment], live: Array) -> Segment:
    rows = np.concatenate([segment.rows for segment in segments])
    lengths = np.concatenate([segment.lengths for segment in segments])
    first, kept = segments[0], live[rows]
    slices = _slices(segments, live)
    merged = _write(first.folder.parent, first.after, segments[-1].last, rows[kept], lengths[kept], slices)
    for segment in segments:
        shutil.rmtree(segment.folder, ignore_errors=True)
    return merged


def _slices(segments: list[Segment], live: Array) -> Iterator[Postings]:
    """The live postings, a range of keys at a time."""
    step = POSTINGS_AT_ONCE // len(segments) + 1
    samples = [
        segment.keys[
            segment.postings.offsets.searchsorted(np.arange(0, len(segment.weights), step), "right") - 1
        ]
        for segment in segments
    ]
    cuts = np.sort(np.concatenate(samples))[len(segments) :: len(segments)]
    for low, high in zip([np.uint64(0), *cuts], [*cuts, None], strict=True):
        pieces = [segment.between(low, high) for segment in segments]
        keys, rows, weights = map(np.concatenate, zip(*pieces, strict=True))
        kept = live[rows]
        yield keys[kept], rows[kept], weights[kept]


def _write(
    folder: Path, after: int, last: int, rows: Array, lengths: Array, slices: Iterable[Postings]
) -> Segment:
    writer = ColumnWriter(folder / "unfinished")
    writer.append("rows", rows)
    writer.append("lengths", lengths)
    for keys, holders, weights in slices:
        order = keys.argsort(kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(run_starts(keys))
        writer.append("keys", keys[starts])
        writer.append_ragged("postings", Ragged(np.append(starts, len(keys)), holders[order]))
        writer.append("weights", weights[order])
    sync_tree(writer.folder)
    return Segment.open(writer.folder.rename(folder / f"{after}-{last}-{len(rows)}"))
