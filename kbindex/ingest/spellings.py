"""Every way in which the dumps name an entity."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ..names.flags import Origin
from ..names.table import QUALIFIED_LABEL
from ..names.titles import CONCEPT_MARK
from ..readers.records import RecordKind
from ..util.arrays import Array
from .anchors import anchor_frames
from .concepts import assignable_entities
from .stage import NONE, BuildState, concat

_QUALIFIER = r"_\([^()]*\)$"
_ACCENTED = r"([\p{Latin}\p{Greek}])\p{Mn}+"  # in other scripts, such marks are vowels or make other letters
_STRUCK = list("øØłŁđĐı")  # Unicode does not take these apart
_MARKUP = r"</?[a-zA-Z][^<>]*>|''+"


def without_accents(frame: pl.DataFrame) -> pl.DataFrame:
    """The spellings that have accents, as they are typed without. A title then counts as a redirect."""
    text, origin = pl.col("text"), pl.col("origin")
    frame = frame.filter(text.str.len_bytes() > text.str.len_chars()).with_columns(text.str.normalize("NFD"))
    bare = text.str.replace_all(_ACCENTED, "$1").str.replace_many(_STRUCK, list("oOlLdDi"))
    demoted = pl.when(origin & int(Origin.TITLE) > 0).then(origin - int(Origin.TITLE) | int(Origin.REDIRECT))
    return frame.filter(bare != text).with_columns(text=bare, origin=demoted.otherwise(origin))


def spellings(state: BuildState, size: int) -> Iterator[pl.DataFrame]:
    """Frames of `text`, `entity`, `origin` and `links`."""
    entity_of = state.page_array("entity")
    yield from _titles(state, size)
    for frame in state.frames(RecordKind.NAMES, size):
        yield _frame(frame["text"], entity_of[frame["page"].to_numpy()], Origin.REDIRECT)
    for frame in state.entity_frames(RecordKind.ALIASES, size):
        yield _frame(frame["text"], frame["entity"].to_numpy(), Origin.REDIRECT)
    yield from own_spellings(state, size)
    for frame in anchor_frames(state, size):
        texts = frame["text"].str.replace_all(_MARKUP, " ")
        yield _frame(texts, entity_of[frame["target"].to_numpy()], Origin.ANCHOR, frame["links"])


def own_spellings(state: BuildState, size: int) -> Iterator[pl.DataFrame]:
    """The `spellings` that users gave, also without their qualifiers. Unassignable concepts get none."""
    entity_of, assignable = state.page_array("entity"), np.append(assignable_entities(state), False)
    for frame in state.frames(RecordKind.OWN_NAMES, size):
        entities = entity_of[frame["page"].to_numpy()]
        entities[~assignable.take(entities, mode="clip")] = NONE
        texts, preferred = frame["text"], frame["preferred"].to_numpy()
        yield _frame(texts.filter(preferred), entities[preferred], Origin.OWN | Origin.TITLE)
        yield _frame(texts.filter(~preferred), entities[~preferred], Origin.OWN | Origin.REDIRECT)
        yield _frame(texts.str.extract(QUALIFIED_LABEL), entities, Origin.OWN | Origin.QUALIFIED).drop_nulls()


def _frame(texts: pl.Series, entities: Array, origin: Origin, links: pl.Series | int = 0) -> pl.DataFrame:
    frame = pl.DataFrame({"text": texts, "entity": entities}).with_columns(origin=int(origin), links=links)
    return frame.cast({"origin": pl.UInt8, "links": pl.UInt32}).filter(pl.col("entity") != NONE)


def _titles(state: BuildState, size: int) -> Iterator[pl.DataFrame]:
    titles = state.page_titles()
    entity_of, is_entity, final = map(state.page_array, ("entity", "is-entity", "final"))
    for start in range(0, titles.len(), size):
        texts = titles.slice(start, size)
        entities, own = entity_of[start:][: texts.len()], is_entity[start:][: texts.len()]
        is_name = ~texts.str.starts_with(CONCEPT_MARK).to_numpy()
        texts, entities, own = texts.filter(is_name), entities[is_name], own[is_name]
        yield _frame(texts.filter(~own), entities[~own], Origin.REDIRECT)
        texts, entities = texts.filter(own), entities[own]
        yield _frame(texts, entities, Origin.TITLE)
        qualified = texts.str.contains(_QUALIFIER)
        bare = texts.filter(qualified).str.replace(_QUALIFIER, "")
        yield _frame(bare, entities[qualified.to_numpy()], Origin.QUALIFIED)

    # A redirect to a disambiguation page names every entity that the page lists.
    listed = concat(state.frames(RecordKind.DISAMBIGUATIONS), page=pl.UInt32, target=pl.UInt32)
    pages = np.flatnonzero(entity_of[:-1] == NONE)
    named = pl.DataFrame({"text": titles.gather(pages).str.replace(_QUALIFIER, ""), "page": final[pages]})
    for frame in named.join(listed.filter(pl.col("page") < titles.len()), on="page").iter_slices(size):
        yield _frame(frame["text"], entity_of[frame["target"].to_numpy()], Origin.DISAMBIGUATION)
