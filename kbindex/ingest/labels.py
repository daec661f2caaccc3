"""What subject indexing needs of users' own concepts: all their labels, and a vector for each concept."""

import polars as pl

from ..readers.records import RecordKind
from ..store.sentence_encoder import Encoder
from ..util.arrays import quantised
from .stage import NONE, BuildState, Output, Report, append_strings, concat

_MOST_ENCODED = 1_000_000  # concepts; they take the encoder about a quarter of an hour
_AT_ONCE = 1024


def index_labels(state: BuildState, output: Output) -> Report:
    titles = state.outputs["concepts"].columns().strings("concept-labels")
    if not len(titles):
        return Report()
    names = concat(state.frames(RecordKind.OWN_NAMES), page=pl.UInt32, text=pl.String, preferred=pl.Boolean)
    names = names.with_columns(
        pl.col("text").str.replace_all(r"[\s\x00]+", " "),
        entity=state.page_array("entity")[names["page"].to_numpy()],
    )
    names = names.filter(pl.col("entity") != NONE).group_by("entity", "text").agg(pl.any("preferred"))
    names = names.sort("entity", "text")
    columns = output.column_writer()
    append_strings(columns, "own-labels", names["text"])
    columns.append("own-label-entities", names["entity"].to_numpy())
    columns.append("own-label-preferred", names["preferred"].to_numpy())
    if state.encoder is None:
        return Report()
    if len(titles) > _MOST_ENCODED:
        note = f"over {_MOST_ENCODED:,} concepts are too many to encode, so `subjects` goes by their words"
        return Report(notes=[note])
    encoder = Encoder(state.encoder)
    for first in range(0, len(titles), _AT_ONCE):
        state.check()
        some = [titles[row].replace("_", " ") for row in range(first, min(first + _AT_ONCE, len(titles)))]
        columns.append("vectors-of-concepts", quantised(encoder.encode(some)))
    return Report()
