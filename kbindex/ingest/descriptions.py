"""A line about each entity: the description that a source gives, or else the first sentence of its text."""

import numpy as np
import polars as pl

from ..readers.records import RecordKind
from .partitions import ByEntity
from .stage import BuildState, Output, Report, append_strings
from .texts import page_texts, text_kind

_BATCH_BYTES = 1 << 27  # each batch makes a file in every partition
_LONGEST = 400  # characters
_SEARCHED = 1500  # characters, as asides on pronunciation can be long
_ASIDE = r"\s*\([^()]*\)"
_NO_LEAD = r"^[^\n\p{P}]{1,25}\n\n"  # a text that opens with a heading, as lists do
# A stop after an initial or a short word with a capital, such as St. or Inc., ends no sentence.
_LAST_WORD = r"\p{Ll}{3}|\p{Lu}{2}|\p{Lo}|\p{M}|\ds?| [a-uw-z]\p{Ll}|[\"”»’]"
_END = rf"((?:{_LAST_WORD})[.!?।][\"”»]?) [^\p{{Ll}}\d]|(。)"


def index_descriptions(state: BuildState, output: Output) -> Report:
    entities = state.counts["entities"]
    rows = state.rows(RecordKind.DESCRIPTIONS) + min(state.rows(text_kind(state)), entities)
    grouped = ByEntity(output.scratch / "descriptions", entities, rows, state.budget.rows(1200))
    described = np.zeros(entities, np.bool_)

    def add(frame: pl.DataFrame, texts: pl.Series) -> None:
        frame = frame.select("entity", text=_one_line(texts)).filter(pl.col("text") != "")
        described[frame["entity"].to_numpy()] = True
        grouped.add(frame)

    for frame in state.entity_frames(RecordKind.DESCRIPTIONS):
        add(frame, frame["text"])
    for frame in page_texts(state, _BATCH_BYTES):
        frame = frame.filter(~described[frame["entity"].to_numpy()])
        add(frame, first_sentences(frame["text"]))
    columns = output.column_writer()
    for part in grouped:
        part = part.sort("entity", "text").filter(pl.col("entity").is_first_distinct())
        columns.append("described", part["entity"].to_numpy())
        append_strings(columns, "descriptions", part["text"])
    return Report({"descriptions": int(described.sum())})


def first_sentences(texts: pl.Series) -> pl.Series:
    """Without their asides in brackets."""
    texts = texts.str.head(_SEARCHED).str.strip_chars_start()
    texts = texts.set(texts.str.contains(_NO_LEAD), "")
    texts = texts.str.replace_all(_ASIDE, "").str.replace_all(_ASIDE, "")  # an aside may hold another
    sentences = texts.str.replace(_END, "${1}${2}\n\n").str.splitn("\n\n", 2).struct[0]
    return sentences.str.replace_all(" +,", ",")


def _one_line(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(r"[\s\p{Cc}]{2,}|\p{Cc}", " ").str.strip_chars()
    return texts.zip_with(texts.str.len_chars() <= _LONGEST, texts.str.head(_LONGEST - 1) + "…")
