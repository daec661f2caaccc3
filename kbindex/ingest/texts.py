"""The running text of the knowledge base, one text an entity."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ..names.tokens import Tokens, tokenise_joined
from ..readers.records import RecordKind
from ..util.arrays import Array
from .stage import BuildState

_BATCH_BYTES = 1 << 21


def tokenise_column(texts: pl.Series) -> tuple[Tokens, Array]:
    """As `tokenise_many`, with no Python object for each text."""
    return tokenise_joined(texts.str.join("\n").item(), texts.str.len_chars().to_numpy())


def text_kind(state: BuildState) -> RecordKind:
    """Whole articles where the dumps have them."""
    return RecordKind.TEXTS if state.rows(RecordKind.TEXTS) else RecordKind.ABSTRACTS


def page_texts(state: BuildState, batch_bytes: int = _BATCH_BYTES) -> Iterator[pl.DataFrame]:
    """Frames of `entity`, `text` and, for articles, `anchors`, of about the same number of bytes.

    An entity's first text counts.
    """
    seen = np.zeros(state.counts["entities"], np.bool_)
    for frame in state.entity_frames(text_kind(state)):
        frame = frame.filter(pl.col("entity").is_first_distinct(), ~seen[frame["entity"].to_numpy()])
        seen[frame["entity"].to_numpy()] = True
        batch = pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum() // batch_bytes
        start = 0
        for length in frame.select(batch.rle().struct.field("len")).to_series():
            yield frame.slice(start, length)
            start += length
