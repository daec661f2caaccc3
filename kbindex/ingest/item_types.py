"""Give entities the ontology's classes that their Wikidata classes are, or are subclasses of."""

from collections.abc import Iterator

import polars as pl

from ..readers.records import RecordKind
from .stage import BuildState, concat


def item_types(state: BuildState, equivalents: pl.DataFrame, of_people: list[int]) -> Iterator[pl.DataFrame]:
    """Frames of `entity` and `class`, given the `class` that each of some `item`s is equivalent to.

    An occupation counts only towards the classes `of_people`.
    """
    edges = concat(state.frames(RecordKind.SUBCLASSES), item=pl.UInt32, parent=pl.UInt32)
    classes = nearest_classes(edges, equivalents)
    for frame in state.entity_frames(RecordKind.ITEM_TYPES):
        yield frame.join(classes, on="item").filter(~pl.col("occupation") | pl.col("class").is_in(of_people))


def nearest_classes(edges: pl.DataFrame, equivalents: pl.DataFrame) -> pl.DataFrame:
    """For each `item`, the `class` of those equivalents that are the fewest `edges` above it.

    Far enough up Wikidata's graph, a city is an organisation and a work, so only the nearest count.
    The search goes down a level at a time and uses each edge once, which also ends cycles.
    """
    levels = [equivalents.select("item", "class").unique()]
    while levels[-1].height:
        edges = edges.join(levels[-1], on="item", how="anti")
        below = edges.join(levels[-1].rename({"item": "parent"}), on="parent")
        levels.append(below.select("item", "class").unique())
    return pl.concat(levels)
