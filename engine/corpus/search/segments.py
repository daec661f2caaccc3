"""The inverted index on disk: immutable folders of mapped columns, each for a range of rows."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from kbindex.store.columns import Columns, ColumnWriter
from kbindex.util.arrays import Array, Ragged, offsets_of, run_starts
from kbindex.util.files import sync_tree

from ..occurrences.forms import FormTable, write_forms
from ..occurrences.keeping import census_folder, keep_census
from ..storage.snapshot import Snapshot
from .postings import postings_of
from .signs import signs_of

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
    signs: Ragged  # of each document's passage vectors, end to end
    forms: FormTable  # who and what each document mentions

    @classmethod
    def open(cls, folder: Path) -> Self:
        after, last, size = map(int, folder.name.split("-"))
        columns = Columns(folder)
        rows, lengths, keys, weights = (columns[name] for name in ("rows", "lengths", "keys", "weights"))
        postings = columns.ragged("postings")
        if "signs-offsets" in columns:
            signs = columns.ragged("signs")
        else:  # version 0.2.0 wrote none
            signs = Ragged(np.zeros(size + 1, np.int64), np.empty(0, np.uint64))
        if not (
            len(rows) == len(lengths) == len(signs) == size
            and len(signs.values) == signs.offsets[-1]
            and len(keys) == len(postings)
            and len(weights) == len(postings.values) == postings.offsets[-1]
        ):
            raise ValueError(f"{folder} is cut short")
        return cls(
            folder, after, last, rows, lengths, keys, postings, weights, signs, FormTable.open(columns, size)
        )

    def between(self, low: np.uint64, high: np.uint64 | None) -> Postings:
        """The postings of the keys from `low` up to `high`."""
        first = self.keys.searchsorted(low)
        end = len(self.keys) if high is None else self.keys.searchsorted(high)
        offsets = self.postings.offsets[first : end + 1]
        span = slice(offsets[0], offsets[-1])
        return self.keys[first:end].repeat(np.diff(offsets)), self.postings.values[span], self.weights[span]


def update_segments(snapshot: Snapshot, *, erase: bool = False) -> None:
    """Bring the inverted index up to date. Only the holder of the corpus's lock may call this.

    With `erase`, no segment keeps the hashed words, the names or the signs of a removed document.
    """
    folder = snapshot.folder / FOLDER
    segments = open_segments(snapshot)
    live = snapshot.live_mask()
    current = {segment.folder for segment in segments}
    if not erase and any(folder.glob("census.*")):
        current.add(census_folder(folder, segments, live))
    for stale in set(folder.glob("*")) - current:
        shutil.rmtree(stale, ignore_errors=True)
    segments = _tidied(segments, live)
    if erase:
        segments = [each if live[each.rows].all() else _merged([each], live) for each in segments]
    for segment in write_segments(snapshot, covered(segments), folder):
        segments = _tidied([*segments, segment], live)
    keep_census(folder, segments, live)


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
        indexed, mentions, size = [], [], 0
        for row, (profile, search_fields) in documents:
            own_signs = signs_of(profile.features["passages"]).ravel()
            indexed.append((row, search_fields.counts.sum(), *postings_of(profile, search_fields), own_signs))
            mentions.append(search_fields.mentions)
            size += len(indexed[-1][2]) + len(own_signs)
            if size >= POSTINGS_AT_ONCE:
                break
        if not indexed:
            return
        numbers, lengths, keys, weights, bits = zip(*indexed, strict=True)
        rows = np.array(numbers, np.uint32)
        postings = np.concatenate(keys), rows.repeat(list(map(len, keys))), np.concatenate(weights)
        signs = Ragged(offsets_of(list(map(len, bits))), np.concatenate(bits))
        forms = [(FormTable.of(mentions), np.ones(len(rows), np.bool_))]
        yield _write(
            folder, after, numbers[-1], rows, np.array(lengths, np.uint32), [postings], [signs], forms
        )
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
    signs = (_live_signs(segment, live) for segment in segments)
    forms = [(segment.forms, live[segment.rows]) for segment in segments]
    last = segments[-1].last
    merged = _write(first.folder.parent, first.after, last, rows[kept], lengths[kept], slices, signs, forms)
    for segment in segments:
        shutil.rmtree(segment.folder, ignore_errors=True)
    return merged


def _live_signs(segment: Segment, live: Array) -> Ragged:
    kept, lengths = live[segment.rows], segment.signs.lengths()
    return Ragged(offsets_of(lengths[kept]), segment.signs.values[kept.repeat(lengths)])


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
    folder: Path,
    after: int,
    last: int,
    rows: Array,
    lengths: Array,
    slices: Iterable[Postings],
    signs: Iterable[Ragged],
    forms: Sequence[tuple[FormTable, Array]],
) -> Segment:
    writer = ColumnWriter(folder / "unfinished")
    writer.append("rows", rows)
    writer.append("lengths", lengths)
    write_forms(writer, forms)
    for some in signs:
        writer.append_ragged("signs", some)
    for keys, holders, weights in slices:
        order = keys.argsort(kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(run_starts(keys))
        writer.append("keys", keys[starts])
        writer.append_ragged("postings", Ragged(np.append(starts, len(keys)), holders[order]))
        writer.append("weights", weights[order])
    sync_tree(writer.folder)
    return Segment.open(writer.folder.rename(folder / f"{after}-{last}-{len(rows)}"))
