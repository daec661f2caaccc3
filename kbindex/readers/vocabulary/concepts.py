"""Users' own concepts as records, whatever file they came from."""

from collections.abc import Iterable, Sequence
from itertools import islice

import polars as pl

from ...names.table import UserConcept
from ...names.titles import concept_key
from ..records import RecordBatch, RecordKind, Records

_BATCH = 1 << 15


def concept_records(concepts: Sequence[UserConcept]) -> Records:
    """The records of one file's concepts, which can refer only to each other."""
    keys = {concept.uri: concept_key(concept.uri) for concept in concepts}
    for start in range(0, len(concepts), _BATCH):
        yield from _records([(keys[c.uri], c) for c in concepts[start : start + _BATCH]], keys)


def triple_records(lines: Iterable[str]) -> Records:
    """Lines of N-Triples, for the SPARQL store."""
    lines = iter(lines)
    while batch := list(islice(lines, _BATCH)):
        yield RecordBatch(RecordKind.TRIPLES, pl.DataFrame({"line": batch}))


def _records(keyed: list[tuple[str, UserConcept]], keys: dict[str, str]) -> Records:
    broader = [(key, keys[uri]) for key, c in keyed for uri in c.broader if uri in keys and uri != c.uri]
    links = [(key, keys[uri]) for key, c in keyed for uri in c.links if uri in keys]
    names = [(key, name, True) for key, c in keyed for name in c.names]
    names += [(key, name, False) for key, c in keyed for name in c.aliases]

    yield _batch(RecordKind.CONCEPTS, [(key, c.label) for key, c in keyed], "page", "text")
    schema = {"page": pl.String, "text": pl.String, "preferred": pl.Boolean}
    yield RecordBatch(RecordKind.OWN_NAMES, pl.DataFrame(names, schema, orient="row"))
    same = [(key, title) for key, c in keyed for title in c.same_as]
    same += [(key, concept_key(c.replaced_by)) for key, c in keyed if c.replaced_by]
    yield _batch(RecordKind.SAME_AS, same, "page", "title")
    if unassignable := [(key,) for key, c in keyed if not c.assignable]:
        yield _batch(RecordKind.UNASSIGNABLE, unassignable, "page")
    yield _batch(
        RecordKind.ABSTRACTS, [(key, c.description) for key, c in keyed if c.description], "page", "text"
    )
    yield _batch(RecordKind.TYPES, [(key, name) for key, c in keyed for name in c.types], "page", "class")
    # Both ways, so that concepts under one parent share an inlink.
    yield _batch(
        RecordKind.LINKS, sorted({*links, *broader, *((b, a) for a, b in broader)}), "page", "target"
    )
    yield _batch(RecordKind.CATEGORIES, broader, "page", "category")
    yield _batch(RecordKind.BROADER, broader, "category", "parent")


def _batch(kind: RecordKind, rows: Sequence[tuple[str, ...]], *columns: str) -> RecordBatch:
    return RecordBatch(kind, pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row"))
