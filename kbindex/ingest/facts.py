"""Each entity's Wikidata id and facts, as columns. The SPARQL store is filled from these."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ..readers.records import RecordKind
from ..readers.wikidata.statements import DIRECT
from ..store.columns import ColumnWriter
from ..store.facts import LITERAL, words_in
from ..util.arrays import Array, positions
from .partitions import ByEntity
from .stage import NONE, BuildState, Output, Report, append_strings

_IRI = r'^https?://[^\x00-\x20<>"{}|\\^`]+$'
_VALUE = r"^[0-9A-Za-z+.:() -]+$"  # dates, numbers and points, none of which needs an escape in RDF
_EQUIVALENT = r"^<([^>]+)> <[^>]+owl#equivalentProperty> <https?://www\.wikidata\.org/entity/(P\d+)>"


def index_facts(state: BuildState, output: Output) -> Report:
    columns, items = output.column_writer(), _items(state)
    having = np.flatnonzero(items).astype(np.uint32)
    by_item = having[np.argsort(items[having], kind="stable")]
    if len(having):
        columns.append("wikidata", items)
        columns.append("wikidata-items", items[by_item])
        columns.append("wikidata-entities", by_item)
    facts = 0
    if rows := state.rows(RecordKind.FACTS):
        size = state.budget.rows(300)
        grouped, terms = ByEntity(output.scratch / "facts", len(items), rows, size), set[str]()
        for frame in _resolved(state, items[by_item], by_item, min(size, 1 << 20)):
            terms.update(frame["property"].unique(), frame["datatype"].drop_nulls().unique())
            grouped.add(frame)
        if terms:
            facts = _write_facts(columns, grouped, sorted(terms))
            _write_terms(state, columns, sorted(terms))
    return Report({"wikidata_ids": len(having), "facts": facts})


def _items(state: BuildState) -> Array:
    """By entity, or 0. Of two items the lower counts, as Wikidata merges the newer into the older."""
    items = np.full(state.counts["entities"] + 1, NONE, np.uint32)  # the last stands for no entity
    for frame in state.entity_frames(RecordKind.WIKIDATA_IDS):
        np.minimum.at(items, frame["entity"].to_numpy(), frame["item"].to_numpy())
    if state.rows(RecordKind.PAGE_ITEMS):
        page_ids = state.outputs["pages"].columns()["page-ids"]
        order = np.append(np.argsort(page_ids), len(page_ids))
        page_ids = page_ids[order[:-1]]
        for frame in state.frames(RecordKind.PAGE_ITEMS):
            entities = order[positions(page_ids, frame["page_id"].to_numpy())]
            np.minimum.at(items, entities, frame["item"].to_numpy())
    items[items == NONE] = 0
    return items[:-1]


def _resolved(state: BuildState, items: Array, entities: Array, size: int) -> Iterator[pl.DataFrame]:
    """The facts to keep, with an entity or NONE as `object`. `items` are sorted, beside their `entities`."""
    entity_of, of_item = state.page_array("entity"), np.append(entities, np.uint32(NONE))
    for frame in state.entity_frames(RecordKind.FACTS, size):
        by_item = of_item[positions(items, frame["item"].fill_null(0).to_numpy())]
        objects = np.minimum(entity_of[frame["target"].to_numpy()], by_item)
        is_literal = pl.col("value").str.contains(_VALUE) & pl.col("datatype").str.contains(_IRI)
        yield frame.select("entity", "property", "value", "datatype", object=objects).filter(
            pl.col("property").str.contains(_IRI),
            pl.col("object") != pl.col("entity"),  # as when a band's member redirects to the band
            (pl.col("object") != NONE) | is_literal,
        )


def _write_facts(columns: ColumnWriter, grouped: ByEntity, terms: list[str]) -> int:
    lengths, literals = np.zeros(grouped.entities, np.uint32), 0
    numbered = pl.col("property", "datatype").cast(pl.Enum(terms)).to_physical().cast(pl.UInt32)
    for part in grouped:
        facts = part.with_columns(numbered).unique().sort("entity", "property", "object", "value", "datatype")
        objects = facts["object"].to_numpy(writable=True)
        values = facts.filter(is_literal := objects == NONE)
        objects[is_literal] = LITERAL + literals + np.arange(values.height)
        literals += values.height
        np.add.at(lengths, facts["entity"].to_numpy(), np.uint32(1))
        columns.append("facts", facts["property"].to_numpy())
        columns.append("fact-objects", objects)
        columns.append("fact-datatypes", values["datatype"].to_numpy())
        append_strings(columns, "fact-values", values["value"])
    columns.append_lengths("facts", lengths)
    return int(lengths.sum())


def _write_terms(state: BuildState, columns: ColumnWriter, terms: list[str]) -> None:
    labels = _labels_from_ontology(state)
    for frame in state.frames(RecordKind.FACT_LABELS):
        used = frame.filter(pl.col("iri").is_in(terms)).drop_nulls()
        labels.update(used.select("iri", pl.col("text").str.replace_all(r"[\s\x00]+", " ")).iter_rows())
    columns.append_strings("fact-terms", terms)
    columns.append_strings("fact-labels", [labels.get(term, "") for term in terms])


def _labels_from_ontology(state: BuildState) -> dict[str, str]:
    """For Wikidata's properties, whose own labels an excerpt of its dump lacks."""
    pairs: set[tuple[str, str]] = set()
    for frame in state.frames(RecordKind.TRIPLES):
        pairs.update(frame["line"].str.extract_groups(_EQUIVALENT).struct.unnest().drop_nulls().iter_rows())
    longest_first = sorted(pairs, key=lambda pair: (-len(pair[0]), pair))  # so that the shortest name stays
    return {DIRECT + number: words_in(iri) for iri, number in longest_first}
