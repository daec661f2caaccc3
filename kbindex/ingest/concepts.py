"""Users' own concepts, whose pages are keyed by URI: their merging and their labels."""

import polars as pl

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


def label_concepts(state: BuildState, output: Output) -> Report:
    labels = concat(state.entity_frames(RecordKind.CONCEPTS), entity=pl.UInt32, text=pl.String)
    texts = labels.group_by("entity").agg(pl.min("text")).sort("entity")["text"]
    append_strings(output.column_writer(), "concept-labels", texts.str.replace_all(r"[\s\x00]+", "_"))
    given = concat(state.frames(RecordKind.CONCEPTS), page=pl.UInt32)["page"].n_unique()
    if not given:
        return Report()
    merged = given - texts.len()
    note = f"{merged:,} of your {given:,} concepts are entities of the dumps, and were merged into them"
    return Report({"concepts": given}, [note] * bool(merged))
