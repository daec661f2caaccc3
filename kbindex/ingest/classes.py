"""The class hierarchy, each entity's most specific classes, and information content."""

import re
from itertools import chain

import numpy as np
import polars as pl
from scipy import sparse

from ..readers.records import RecordKind
from ..readers.wikidata.main_classes import main_classes
from ..store.hierarchy import THING
from ..util.arrays import Array, Ragged
from .dag import acyclic_edges
from .item_types import item_types
from .runs import grouped
from .stage import BuildState, Output, Report, concat

# Instances carry Location, which no release declares.
_EQUIVALENT = {"Location": "Place"}
_PERSON = "Person"


def index_classes(state: BuildState, output: Output) -> Report:
    ontology = _ontology(state)
    labels = dict(_relation(ontology, "label"))
    aliases = _EQUIVALENT | {other: name for name, other in _relation(ontology, "equivalent")}
    # Some releases misspell a parent's case, which would keep a Novel from being a Work.
    declared = {name.lower(): name for name in labels}

    def canonical(name: str) -> str:
        return name if name in labels else declared.get(name.lower()) or aliases.get(name, name)

    used = {name for frame in state.entity_frames(RecordKind.TYPES) for name in frame["class"].unique()}
    # Names such as Wikidata:Q11424 are other ontologies' classes under DBpedia's prefix.
    names = sorted(name for name in {THING, *labels, *map(canonical, used)} if ":" not in name)
    number = {name: row for row, name in enumerate(names)}
    edges = [(name, canonical(parent)) for name, parent in _relation(ontology, "parent")]
    parents = _parents([(number[a], number[b]) for a, b in edges if a in number and b in number], number)

    numbers = {name: number[canonical(name)] for name in used if canonical(name) in number}
    as_number = pl.col("class").replace_strict(numbers, default=None, return_dtype=pl.UInt32)
    frames = (frame.with_columns(as_number) for frame in state.entity_frames(RecordKind.TYPES))
    ancestors = _ancestors(parents)
    items = [(int(item), number[name]) for name, item in _relation(ontology, "item") if name in number]
    equivalents = pl.DataFrame(items, {"item": pl.UInt32, "class": pl.UInt32}, orient="row")
    of_people = ancestors[:, [number[_PERSON]]].nonzero()[0].tolist() if _PERSON in number else []
    mapped = item_types(state, equivalents, of_people)
    types = concat(chain(frames, mapped), **{"entity": pl.UInt32, "class": pl.UInt32}).drop_nulls()
    given = grouped(types["entity"].to_numpy(), types["class"].to_numpy(), state.counts["entities"])
    specific, instances = _closure(given, ancestors)
    typed = int(instances[number[THING]])

    columns = output.column_writer()
    columns.append_strings("classes", names)
    columns.append_strings("class-labels", [labels.get(name) or _spelt_out(name) for name in names])
    columns.append_ragged("classes-parents", parents)
    columns.append_ragged("entity-classes", specific)
    columns.append("class-instances", instances)
    # An empty class counts as having one instance, which keeps its information finite.
    columns.append("class-information", np.log(max(typed, 1) / np.maximum(instances, 1)))

    unknown = sorted(set(names) - {THING, *labels}) if state.rows(RecordKind.CLASSES) else []
    examples = ", ".join(unknown[:3])
    note = f"{len(unknown)} types are not in the ontology, such as {examples}; is it of this release?"
    return Report({"classes": len(names) - 1, "typed_entities": typed}, [note] * bool(unknown))


def _ontology(state: BuildState) -> pl.DataFrame:
    """The ontology file's rows. Wikidata's types need classes, so the main ones stand in or add items."""
    given = concat(
        state.frames(RecordKind.CLASSES), **dict.fromkeys(("class", "relation", "value"), pl.String)
    )
    if not state.rows(RecordKind.ITEM_TYPES):
        return given
    main = pl.DataFrame(list(main_classes()), given.schema, orient="row")
    return pl.concat([given, main.filter(relation="item")]) if given.height else main


def _relation(ontology: pl.DataFrame, relation: str) -> list[tuple[str, str]]:
    return ontology.filter(relation=relation).select("class", "value").rows()


def _spelt_out(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _parents(edges: list[tuple[int, int]], number: dict[str, int]) -> Ragged:
    """The hierarchy without cycles, and with Thing above every class that has no other parent."""
    root, size = number[THING], len(number)
    children, parents = np.array([edge for edge in edges if edge[0] != root], np.uint32).reshape(-1, 2).T
    kept = acyclic_edges(children, parents, size)
    orphans = np.setdiff1d(np.arange(size), np.append(children[kept], root))
    parents = np.append(parents[kept], np.full(len(orphans), root, np.uint32))
    return grouped(np.append(children[kept], orphans), parents, size)


def _matrix(rows: Ragged, width: int) -> sparse.csr_array:
    return sparse.csr_array(
        (np.ones(len(rows.values), np.bool_), rows.values, rows.offsets), (len(rows), width)
    )


def _ancestors(parents: Ragged) -> sparse.csr_array:
    """For each class, those above it. Each round doubles the distance that is covered."""
    above = _matrix(parents, len(parents))
    while (further := above + above @ above).nnz > above.nnz:
        above = further
    return above


def _closure(given: Ragged, ancestors: sparse.csr_array) -> tuple[Ragged, Array]:
    """Each entity's types less those that others imply, and each class's instances with its descendants'."""
    size = ancestors.shape[0]
    types = _matrix(given, size)
    implied = types @ ancestors
    specific = types > implied
    specific.sort_indices()
    instances = np.bincount(specific.indices, minlength=size) + np.bincount(implied.indices, minlength=size)
    return Ragged(specific.indptr, specific.indices.astype(np.uint32)), instances.astype(np.uint32)
