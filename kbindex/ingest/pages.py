"""Number the pages, follow redirects, and decide which pages are entities."""

import numpy as np
import polars as pl

from ..errors import DumpError
from ..readers.namespaces import is_article
from ..readers.records import RecordKind
from ..util.arrays import Array, positions
from ..util.threads import in_threads
from .concepts import merge_concepts
from .spill import SpillSegment
from .stage import NONE, BuildState, Output, Report, append_strings, concat, numbered_frames

# A page that has any of these exists. Types alone do not show it, as intermediate nodes have them too.
_SHOW_A_PAGE = (
    RecordKind.PAGE_IDS,
    RecordKind.LINKS,
    RecordKind.REDIRECTS,
    RecordKind.DISAMBIGUATIONS,
    RecordKind.ABSTRACTS,
)


def number_pages(state: BuildState, output: Output) -> Report:
    state.budget.require_room_for(state.rows(RecordKind.PAGES), state.rows(RecordKind.BROADER))
    titles = _all_titles(state)
    state.budget.require_room_for(titles.len(), state.rows(RecordKind.BROADER))
    titles.to_frame("title").write_parquet(output.scratch / "titles.parquet", compression="lz4")
    missing = titles.len()  # the number that stands for any page that does not exist
    hashes = titles.hash().to_numpy()
    order = np.append(np.argsort(hashes), missing).astype(np.uint32)
    hashes = hashes[order[:-1]]

    def look_up(segment: SpillSegment) -> Array:
        pages = order[positions(hashes, segment.titles().hash().to_numpy())]
        return np.append(pages, order[-1:])  # one more item stands for a null title

    for number, pages in enumerate(in_threads(look_up, state.segments)):
        np.save(output.scratch / f"segment-{number}.npy", pages)

    def records(kind: RecordKind, *columns: str) -> list[Array]:
        frames = numbered_frames(state.segments, output, kind, 1 << 22)
        frame = concat(frames, **dict.fromkeys(columns, pl.UInt32)).filter(pl.col("page") != missing)
        return [column.to_numpy() for column in frame]

    redirects, targets = records(RecordKind.REDIRECTS, "page", "target")
    final, in_cycles = _follow(redirects, targets, missing)
    is_entity = final == np.arange(missing + 1)
    is_entity[missing] = False
    disambiguations = np.unique(records(RecordKind.DISAMBIGUATIONS, "page")[0])
    is_entity[disambiguations] = False
    matches = concat(
        numbered_frames(state.segments, output, RecordKind.SAME_AS, 1 << 22), page=pl.UInt32, title=pl.String
    )
    merge_concepts(matches, titles, final, is_entity)
    entity_of = np.where(is_entity, np.cumsum(is_entity) - 1, NONE).astype(np.uint32)[final]
    for name, array in {"final": final, "entity": entity_of, "is-entity": is_entity}.items():
        np.save(output.scratch / f"{name}.npy", array)
    if not is_entity.any():
        raise DumpError(
            f"{state.inputs[0].name}: the dumps hold no article; check that they are the right files"
        )

    columns = output.column_writer()
    append_strings(columns, "titles", titles.filter(is_entity[:-1]))
    is_redirect = ~is_entity & (entity_of != NONE)
    append_strings(columns, "redirects", titles.filter(is_redirect[:-1]))
    columns.append("redirect-targets", entity_of[is_redirect])
    page_ids = np.zeros(missing + 1, np.uint32)
    np.maximum.at(page_ids, *records(RecordKind.PAGE_IDS, "page", "page_id"))
    columns.append("page-ids", page_ids[is_entity])

    counts = {
        "entities": int(is_entity.sum()),
        "redirects": int(is_redirect.sum()),
        "disambiguations": len(disambiguations),
        "page_ids": int(np.count_nonzero(page_ids[is_entity])),
    }
    return Report(counts, [f"{in_cycles:,} redirects lead in a circle and were left out"] * bool(in_cycles))


def _all_titles(state: BuildState) -> pl.Series:
    """Every page, sorted. Where the dumps list their pages, being linked to does not make one."""
    listed = state.rows(RecordKind.PAGES) > 0 and not state.partial

    def pages_in(segment: SpillSegment) -> pl.Series:
        titles = segment.titles()
        kept = is_article(titles).to_numpy()
        if listed:
            kept = kept & _subjects(segment, titles.len(), *_SHOW_A_PAGE)
        return titles.filter(kept | _subjects(segment, titles.len(), RecordKind.PAGES, RecordKind.CONCEPTS))

    titles, hashes = pl.Series("title", dtype=pl.String), np.empty(0, np.uint64)
    for more in in_threads(pages_in, [segment for segment in state.segments if segment.adds_pages]):
        their_hashes = more.hash().to_numpy()
        new = positions(hashes, their_hashes) == len(hashes)
        titles.append(more.filter(new) + "")  # copied, to free the titles that were dropped
        hashes = np.sort(np.append(hashes, their_hashes[new]))
    return titles.sort()


def _subjects(segment: SpillSegment, size: int, *kinds: RecordKind) -> Array:
    known = np.zeros(size, np.bool_)
    for kind in kinds:
        for path in segment.files(kind):
            known[pl.read_parquet(path, columns=["page"], glob=False)["page"].to_numpy()] = True
    return known


def _follow(redirects: Array, targets: Array, missing: int) -> tuple[Array, int]:
    """The page at the end of each page's chain of redirects, and how many chains have no end."""
    final = np.arange(missing + 1, dtype=np.uint32)
    final[redirects] = missing
    # Of two targets for one page, any that exists wins, whatever the order of the files.
    np.minimum.at(final, redirects, targets)
    is_redirect = np.zeros(missing + 1, np.bool_)
    is_redirect[redirects] = True
    unfinished = np.flatnonzero(is_redirect)
    for _ in range(missing.bit_length() + 1):  # each round doubles the length of chain that is followed
        unfinished = unfinished[is_redirect[final[unfinished]]]
        final[unfinished] = final[final[unfinished]]
    final[unfinished] = missing
    return final, len(unfinished)
