"""Inlinks, outlinks and PageRank."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from ..errors import DumpError
from ..readers.mediawiki.xml_dump import SHARD
from ..readers.records import RecordKind
from ..store.index import INLINKS
from ..store.inlink_samples import append_samples, entity_keys
from ..store.tables import write_table
from ..util.arrays import Array, Ragged
from ..util.pagerank import pagerank
from ..util.threads import in_threads
from .runs import PairSorter, distinct, pack
from .stage import NONE, BuildState, Output, Report

_TOLERANCE = 1e-5  # on the summed change of a round


def index_links(state: BuildState, output: Output) -> Report:
    size = state.counts["entities"]
    entity_of = state.page_array("entity")
    most = state.budget.rows(100)
    by_target, by_source = (PairSorter(output.scratch / name, size) for name in ("in", "out"))

    def sort(frame: pl.DataFrame) -> tuple[Array, Array, int]:
        sources, targets = entity_of[frame["page"].to_numpy()], entity_of[frame["target"].to_numpy()]
        lost = targets == NONE
        # A redirect's link to its own target becomes a self-link here, and self-links are dropped.
        kept = (sources != NONE) & ~lost & (sources != targets)
        sources, targets = sources[kept], targets[kept]
        return distinct(pack(targets, sources)), distinct(pack(sources, targets)), int(lost.sum())

    dropped = 0
    for inward, outward, lost in in_threads(sort, state.frames(RecordKind.LINKS)):
        by_target.add(inward)
        by_source.add(outward)
        dropped += lost
    from_dumps = any(
        RecordKind.LINKS in read.rows and RecordKind.CONCEPTS not in read.rows for read in state.inputs
    )
    if state.rows(RecordKind.CONCEPTS) and not from_dumps:
        for sorter in (by_target, by_source):  # users' own concepts need no links, but a sorter needs a run
            sorter.add(np.empty(0, np.uint64))
    elif by_source.is_empty():
        raise DumpError(
            f"{_link_files(state)}: no link joins two articles of the dumps; "
            "give files of one release, or pass `partial=True` if they are excerpts"
        )

    columns = output.column_writer()

    def write_inlinks() -> None:
        with write_table(output.index / INLINKS) as table:
            for first, inlinks in by_target.merged(most):
                state.check()
                columns.append("indegree", inlinks.lengths().astype(np.uint32))
                append_samples(columns, first, inlinks)
                table.append(_items(first, inlinks))

    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(write_inlinks)
        for _, outlinks in by_source.merged(most):
            columns.append_ragged("outlinks", outlinks)
        outlinks = output.columns().ragged("outlinks")
        ranks = pagerank(outlinks.offsets, outlinks.values, None, _TOLERANCE)
        columns.append("pagerank", ranks.astype(np.float32))
        written.result()

    counts = {"links": len(outlinks.values), "linking_pages": int(np.count_nonzero(outlinks.lengths()))}
    note = (
        f"{dropped:,} links lead to missing pages, disambiguation pages or other namespaces and were left out"
    )
    if dropped * 2 > state.rows(RecordKind.LINKS) and not state.partial and not _is_whole_wiki(state):
        note += "; that is most of them, so pass `partial=True` if the dumps are excerpts"
    return Report(counts, [note] * bool(dropped))


def _is_whole_wiki(state: BuildState) -> bool:
    """A small wiki has mostly red links too. But it is no shard, and its page ids lie close together."""
    last_id = state.outputs["pages"].columns()["page-ids"].max()
    is_shard = any(SHARD.search(source.name) for source in state.inputs)
    return not is_shard and bool(0 < last_id < 100 * state.rows(RecordKind.PAGES))


def _link_files(state: BuildState) -> str:
    return (
        ", ".join(source.name for source in state.inputs if RecordKind.LINKS in source.rows)
        or state.inputs[0].name
    )


def _items(first: int, inlinks: Ragged) -> Iterator[tuple[bytes, memoryview]]:
    linked = np.flatnonzero(inlinks.lengths())
    for start in range(0, len(linked), 1 << 16):
        rows = linked[start : start + (1 << 16)]
        bounds = map(slice, inlinks.offsets[rows].tolist(), inlinks.offsets[rows + 1].tolist())
        yield from zip(entity_keys(rows + first), map(inlinks.values.data.__getitem__, bounds), strict=True)
