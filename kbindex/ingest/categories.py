"""The category DAG, and each entity's categories."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from ..names.titles import CONCEPT_MARK
from ..readers.records import RecordKind
from ..util.arrays import Array, positions
from .dag import acyclic_edges
from .runs import PairSorter, distinct, grouped, pack
from .stage import BuildState, Output, Report, append_strings, concat


def index_categories(state: BuildState, output: Output) -> Report:
    # Hidden categories are for editors ("Articles with dead links"), and say nothing of a page's subject.
    hidden = concat(state.frames(RecordKind.HIDDEN_CATEGORIES), category=pl.String)["category"].implode()
    in_edges = chain.from_iterable(_edges(state, hidden))
    names = _sorted_names(chain(in_edges, (frame["category"] for frame in _memberships(state, hidden))))
    hashes = names.hash().to_numpy()
    order = np.argsort(hashes).astype(np.uint32)
    hashes = hashes[order]

    def numbers(categories: pl.Series) -> Array:
        found: Array = order[positions(hashes, categories.hash().to_numpy())]
        return found

    pairs = (pack(numbers(frame["category"]), numbers(frame["parent"])) for frame in _edges(state, hidden))
    edges = distinct(np.concatenate([np.empty(0, np.uint64), *pairs]))
    children, parents = (edges >> np.uint64(32)).astype(np.uint32), edges.astype(np.uint32)
    kept = acyclic_edges(children, parents, names.len())
    members = PairSorter(output.scratch / "members", state.counts["entities"])
    members.add(np.empty(0, np.uint64))  # a sorter needs a run
    for frame in _memberships(state, hidden):
        members.add(distinct(pack(frame["entity"].to_numpy(), numbers(frame["category"]))))

    columns = output.column_writer()
    append_strings(columns, "categories", names)
    columns.append_ragged("categories-parents", grouped(children[kept], parents[kept], names.len()))
    for _, of_entity in members.merged(state.budget.rows(100)):
        columns.append_ragged("entity-categories", of_entity)

    cut = int((~kept).sum())
    counts = {"categories": names.len(), "category_edges": int(kept.sum())}
    return Report(counts, [f"{cut:,} category edges were cut to break cycles"] * bool(cut))


def _sorted_names(batches: Iterator[pl.Series]) -> pl.Series:
    """Each name once."""
    names, known = pl.Series(dtype=pl.String), np.empty(0, np.uint64)
    for used in batches:
        new = used.filter(positions(known, used.hash().to_numpy()) == len(known)).unique()
        names.append(new + "")  # a copy, which lets go of the frame
        known = np.sort(np.append(known, new.hash().to_numpy()))
    return names.sort()


def _edges(state: BuildState, hidden: pl.Series) -> Iterator[pl.DataFrame]:
    for frame in state.frames(RecordKind.BROADER):
        yield frame.filter(~pl.any_horizontal(pl.all().is_in(hidden)))


def _memberships(state: BuildState, hidden: pl.Series) -> Iterator[pl.DataFrame]:
    """A redirect's categories are not its target's, but those of a merged concept are."""
    entity_of, is_entity = state.page_array("entity"), state.page_array("is-entity")
    for frame in state.frames(RecordKind.CATEGORIES):
        pages = frame["page"].to_numpy()
        kept = is_entity[pages] | frame["category"].str.starts_with(CONCEPT_MARK).to_numpy()
        yield frame.with_columns(entity=entity_of[pages]).filter(kept, ~pl.col("category").is_in(hidden))
