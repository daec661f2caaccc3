"""Users' own concepts, whose pages are keyed by URI: their merging and their labels."""

import numpy as np
import polars as pl

from ..names.titles import CONCEPT_MARK
from ..readers.records import RecordKind
from ..util.arrays import Array
from .stage import BuildState, Output, Report, append_strings, concat


def merge_concepts(matches: pl.DataFrame, titles: pl.Series, final: Array, is_entity: Array) -> None:
    """Make each concept that is the same as an entity a redirect to it. Of several, the first title wins."""
    if matches.is_empty():
        return
    matches = matches.sort("page", "title")
    pages = titles.search_sorted(matches["title"]).clip(upper_bound=titles.len() - 1)
    exists = (titles.gather(pages) == matches["title"]).to_numpy()
    matches = matches.with_columns(target=final[pages.to_numpy()])
    matches = matches.filter(exists & is_entity[matches["target"].to_numpy()]).unique("page", keep="first")
    concepts = matches["page"].to_numpy()
    final[concepts], is_entity[concepts] = matches["target"].to_numpy(), False
    for _ in range(len(concepts).bit_length()):  # a replacement may itself have been merged
        final[concepts] = final[final[concepts]]


def assignable_entities(state: BuildState) -> Array:
    """By entity, whether it may be linked or suggested."""
    assignable = np.ones(state.counts["entities"], np.bool_)
    for frame in state.entity_frames(RecordKind.UNASSIGNABLE):
        assignable[frame["entity"].to_numpy()] = False
    return assignable


def label_concepts(state: BuildState, output: Output) -> Report:
    labels = concat(state.entity_frames(RecordKind.CONCEPTS), entity=pl.UInt32, text=pl.String)
    texts = labels.group_by("entity").agg(pl.min("text")).sort("entity")["text"]
    append_strings(output.column_writer(), "concept-labels", texts.str.replace_all(r"[\s\x00]+", "_"))
    given = concat(state.frames(RecordKind.CONCEPTS), page=pl.UInt32)["page"].n_unique()
    if not given:
        return Report()
    assignable = assignable_entities(state)
    output.column_writer().append("assignable", assignable)
    same = concat(state.frames(RecordKind.SAME_AS), page=pl.UInt32, title=pl.String)
    retired = same.filter(pl.col("title").str.starts_with(CONCEPT_MARK))["page"].unique().to_numpy()
    replaced = int((~state.page_array("is-entity")[retired]).sum())
    counts = {
        "are entities of the dumps, and were merged into them": given - texts.len() - replaced,
        "are retired, and lead to their replacements": replaced,
        "are groups or are retired, and will not be linked or suggested": int((~assignable).sum()),
    }
    notes = [f"{count:,} of your {given:,} concepts {what}" for what, count in counts.items() if count]
    return Report({"concepts": given}, notes)
