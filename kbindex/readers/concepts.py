"""Users' own concepts as records, whatever file they came from."""

from collections.abc import Collection, Sequence

import polars as pl

from ..names.table import Concept
from ..titles import concept_key
from .records import Batch, Kind, Records


def concept_records(concepts: Collection[Concept]) -> Records:
    keyed = [(concept_key(concept.uri), concept) for concept in concepts]
    known = {concept.uri: key for key, concept in keyed}
    broader = [(key, known[uri]) for key, c in keyed for uri in c.broader if uri in known and uri != c.uri]
    links = [(key, known[uri]) for key, c in keyed for uri in c.links if uri in known]
    names = [(key, name, True) for key, c in keyed for name in c.names]
    names += [(key, name, False) for key, c in keyed for name in c.aliases]

    yield _batch(Kind.CONCEPTS, [(key, c.label) for key, c in keyed], "page", "text")
    schema = {"page": pl.String, "text": pl.String, "preferred": pl.Boolean}
    yield Batch(Kind.OWN_NAMES, pl.DataFrame(names, schema, orient="row"))
    yield _batch(Kind.SAME_AS, [(key, title) for key, c in keyed for title in c.same_as], "page", "title")
    yield _batch(Kind.ABSTRACTS, [(key, c.description) for key, c in keyed if c.description], "page", "text")
    yield _batch(Kind.TYPES, [(key, name) for key, c in keyed for name in c.types], "page", "class")
    # Both ways, so that concepts under one parent share an inlink.
    yield _batch(Kind.LINKS, sorted({*links, *broader, *((b, a) for a, b in broader)}), "page", "target")
    yield _batch(Kind.CATEGORIES, broader, "page", "category")
    yield _batch(Kind.BROADER, broader, "category", "parent")


def _batch(kind: Kind, rows: Sequence[tuple[str, str]], *columns: str) -> Batch:
    return Batch(kind, pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row"))
