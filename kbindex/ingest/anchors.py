"""How often each anchor text is used: counted, or estimated where a file has lost its repeated lines."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ..readers.records import RecordKind
from ..util.arrays import Array
from .stage import NONE, BuildState

_ENOUGH_TO_TELL = 200  # anchors
_FEWEST_REPEATS = 0.01  # of the anchors; a few lines that differ only in their escapes outlive `sort -u`
_TITLE_SHARE = 0.75  # of an entity's links are taken to show its title
_QUALIFIER = r" \([^()]*\)$|, .*"


def lost_repeats(state: BuildState) -> bool:
    """Whether the anchors are each given once, as in the Databus's files, which went through `sort -u`."""
    rows = state.rows(RecordKind.ANCHORS)
    if rows < _ENOUGH_TO_TELL or state.rows(RecordKind.TEXTS):
        return False
    repeats = 0
    for frame in state.frames(RecordKind.ANCHORS):
        repeats += int(frame["links"].sum()) - frame.height
        if repeats >= _FEWEST_REPEATS * rows:
            return False
    return True


def anchor_frames(state: BuildState, size: int) -> Iterator[pl.DataFrame]:
    """Frames of `target`, `text` and `links`."""
    return _estimated(state, size) if lost_repeats(state) else state.frames(RecordKind.ANCHORS, size)


def _estimated(state: BuildState, size: int) -> Iterator[pl.DataFrame]:
    """Each text was used once at least. An entity's other inlinks are shared out among its texts."""
    indegree = state.outputs["links"].columns()["indegree"]
    texts = np.zeros((len(indegree), 2), np.int32)  # how many are not its title, and how many are
    for _, entities, is_title in _marked(state, size):
        np.add.at(texts, (entities, is_title), np.int32(1))
    spare = np.maximum(indegree - texts.sum(axis=1), 0)
    for frame, entities, is_title in _marked(state, size):
        share = np.where(is_title, _TITLE_SHARE, 1 - _TITLE_SHARE) / texts[entities, is_title]
        yield frame.with_columns(links=1 + (spare[entities] * share).astype(np.uint32))


def _marked(state: BuildState, size: int) -> Iterator[tuple[pl.DataFrame, Array, Array]]:
    """Anchors, their entities, and 1 where the text is the entity's title, with its qualifier or without."""
    titles, entity_of, final = state.page_titles(), state.page_array("entity"), state.page_array("final")
    for frame in state.frames(RecordKind.ANCHORS, size):
        frame = frame.filter(entity_of[frame["target"].to_numpy()] != NONE)
        pages, text = frame["target"].to_numpy(), frame["text"].str.to_lowercase()
        title = titles.gather(final[pages]).str.replace_all("_", " ").str.to_lowercase()
        is_title = (text == title) | (text == title.str.replace(_QUALIFIER, ""))
        yield frame, entity_of[pages], is_title.cast(pl.UInt8).to_numpy()
