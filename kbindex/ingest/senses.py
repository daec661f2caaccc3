"""Gather spellings into names, and each name's senses with their counts.

A name is known by the 64-bit hash of its normalised tokens, and numbered in the order of the hashes.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ..names.flags import Origin, Shape
from ..names.inflections import COLUMNS, Inflections
from ..names.tokens import extend_hash, shapes_of
from ..readers.records import RecordKind
from ..store.columns import Columns, ColumnWriter
from ..util.arrays import Array, Ragged, positions, run_starts
from ..util.jit import kernel
from ..util.threads import in_threads
from .anchors import lost_repeats
from .partitions import Partitions
from .spellings import own_spellings, spellings, without_accents
from .stage import BuildState, Output, Report, concat
from .texts import tokenise_column

LONGEST_NAME = 32  # tokens
TITLE_LINKS = 2  # what being a title or redirect is worth, as in TagMe
BATCH = 1 << 18

_LINKS = [f"links-{shape}" for shape in Shape]


def index_senses(state: BuildState, output: Output) -> Report:
    rows = 2 * len(state.page_array("entity")) + state.rows(RecordKind.ANCHORS) + state.rows(RecordKind.NAMES)
    rows += state.rows(RecordKind.ALIASES)
    partitions = Partitions(output.scratch / "spellings", "hash", rows, state.budget.rows(200))
    for frame in in_threads(_hashed, spellings(state, BATCH)):
        partitions.add(frame)

    links_of = state.outputs["links"].columns()
    indegree, has_page = links_of["indegree"], np.diff(links_of["outlinks-offsets"]) > 0
    columns, scratch = output.column_writer(), ColumnWriter(output.scratch / "columns")
    names = anchors = 0
    for number, frame in enumerate(partitions):
        senses = _senses(frame, indegree, has_page)
        hashes = senses["hash"].to_numpy()
        firsts = np.flatnonzero(run_starts(hashes))
        links = senses.select(_LINKS).to_numpy(order="c")
        columns.append_lengths("senses", np.diff(firsts, append=senses.height))
        columns.append("senses", senses["entity"].to_numpy())
        columns.append("sense-links", links)
        columns.append("sense-origins", senses["origin"].to_numpy())
        columns.append("sense-spellings", senses["spelling"].to_numpy())
        scratch.append("hashes", hashes[firsts])
        examples = senses.select(pl.col("text").gather(firsts)).iter_slices(BATCH)
        for piece, (tokens, normalised) in enumerate(in_threads(_normalised, examples)):
            scratch.append_ragged("tokens", tokens)
            normalised.write_parquet(
                output.scratch / f"names-{number:05}-{piece:05}.parquet", compression="lz4"
            )
        names, anchors = (
            names + len(firsts),
            anchors + int(frame.filter(~pl.col("unaccented"))["links"].sum()),
        )
    if state.rows(RecordKind.OWN_NAMES) and names:
        _write_inflections(state, Columns(scratch.folder)["hashes"], columns)
    if not lost_repeats(state):
        return Report({"names": names, "anchors": anchors})
    files = ", ".join(source.name for source in state.inputs if source.rows.get(RecordKind.ANCHORS.value))
    note = (
        f"{files} gives each anchor text only once, so how often each is used was estimated from inlinks; "
        "a file with its repeated lines, or the wiki's XML dump, gives the real counts"
    )
    given = min(anchors, state.rows(RecordKind.ANCHORS))
    return Report({"names": names, "anchors": given, "estimated_anchors": anchors}, [note])


def _write_inflections(state: BuildState, hashes: Array, columns: ColumnWriter) -> None:
    labels = concat(own_spellings(state, BATCH), text=pl.String)["text"].unique().sort()
    if labels.is_empty():
        return
    tokens, bounds = tokenise_column(labels)
    names = positions(hashes, name_hashes(tokens.hashes, bounds[:-1], bounds[1:]))
    found = Inflections.of(tokens, bounds, np.where(names < len(hashes), names, -1), state.language)
    for column, values in zip(COLUMNS, (found.keys, found.names, found.cases), strict=True):
        columns.append(column, values)


def name_columns(state: BuildState) -> Columns:
    """For later stages, by name id: `hashes`, and the hashes of the `tokens`."""
    return Columns(state.outputs["senses"].scratch / "columns")


def normalised_names(state: BuildState) -> Iterator[pl.DataFrame]:
    """Frames of `name`, in the order of the ids."""
    for file in sorted(state.outputs["senses"].scratch.glob("names-*.parquet")):
        state.check()
        yield pl.read_parquet(file, glob=False)


def _normalised(frame: pl.DataFrame) -> tuple[Ragged, pl.DataFrame]:
    tokens, bounds = tokenise_column(frame["text"])
    tokens.folded[tokens.positions[bounds]] = ord("\n")
    names = pl.Series([tokens.normalised()[1:-1]]).str.split("\n")[0]
    return Ragged(bounds, tokens.hashes), names.to_frame("name")


def _hashed(frame: pl.DataFrame) -> pl.DataFrame:
    frame = pl.concat(
        (frame.with_columns(unaccented=False), without_accents(frame).with_columns(unaccented=True))
    )
    frame = frame.filter(pl.col("text").str.contains(r"[\p{L}\p{N}]"))
    tokens, bounds = tokenise_column(frame["text"])
    lengths = np.diff(bounds)
    kept = (lengths > 0) & (lengths <= LONGEST_NAME)
    firsts, ends = bounds[:-1][kept], bounds[1:][kept]
    hashes, shapes = name_hashes(tokens.hashes, firsts, ends), shapes_of(tokens.flags, firsts, ends)
    spelt = (frame["origin"].to_numpy()[kept] != Origin.ANCHOR).astype(np.uint8) << shapes
    return frame.filter(kept).with_columns(
        hash=hashes, shape=shapes, spelling=spelt, one_word=lengths[kept] == 1
    )


@kernel
def name_hashes(token_hashes: Array, firsts: Array, ends: Array) -> Array:
    hashes = np.zeros(len(firsts), np.uint64)
    for name in range(len(firsts)):
        for token in range(firsts[name], ends[name]):
            hashes[name] = extend_hash(hashes[name], token_hashes[token])
    return hashes


def _senses(rows: pl.DataFrame, indegree: Array, has_page: Array) -> pl.DataFrame:
    """One row for each name and entity, the likeliest sense of a name first."""
    # A word that is a name as it stands keeps to its own senses: a rose is not a rosé. A title with no
    # page, such as Zurich, is most often the same name without its accents.
    doubtful = pl.col("unaccented") & pl.col("one_word")
    native = rows.filter(pl.col("one_word") & ~pl.col("unaccented"))
    is_page = pl.Series(has_page[native["entity"].to_numpy()]) & (native["origin"] & int(Origin.TITLE) > 0)
    taken = native.filter(
        is_page | (pl.col("shape") == Shape.LOWER) | (pl.col("origin") & int(Origin.OWN) > 0)
    )["hash"]
    rows = rows.filter(~(doubtful & pl.col("hash").is_in(taken.implode())))
    in_shape = {name: pl.col("links") * (pl.col("shape") == shape) for shape, name in enumerate(_LINKS)}
    senses = (
        rows.with_columns(**in_shape)
        .group_by("hash", "entity")
        .agg(pl.col("links", *_LINKS).sum(), pl.col("origin", "spelling").bitwise_or(), pl.first("text"))
    )
    titled = (pl.col("origin") & int(Origin.TITLE | Origin.REDIRECT)) > 0
    weight, inlinks = pl.col("links") + TITLE_LINKS * titled, pl.Series(indegree[senses["entity"].to_numpy()])
    return senses.sort("hash", weight, inlinks, "entity", descending=[False, True, True, False])
