"""Entities' Wikidata ids, descriptions and facts. An index may lack the columns of any of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .columns import Columns

LITERAL = 1 << 31  # an object from here on is a row of the literal values, and any below is an entity
WIKIDATA = "http://www.wikidata.org/entity/"

_NO_UNITS = "http://www.w3.org/", "http://www.opengis.net/"
_ITEM = re.compile(
    r"<?(?:(?:https?://)?(?:www\.|m\.)?wikidata\.org/(?:entity|wiki)/|wd:)?Q([1-9][0-9]{0,8})/?(?:[#?].*|>)?",
    re.IGNORECASE,
)


def words_in(iri: str) -> str:
    """The end of an IRI as a label: "birth place" for dbo:birthPlace."""
    name = re.split("[/#]", iri)[-1]
    words = re.sub("(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", name)
    return {"lat": "latitude", "long": "longitude"}.get(name, words)


class StoredFact(NamedTuple):
    """The object is an entity, or a literal with the IRI of its unit, if it has one."""

    property: str
    object: int | str
    unit: str | None


class Facts:
    """Reads only the rows that are asked for."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    def wikidata(self, entity: int) -> str | None:
        """An entity's id, such as Q31."""
        if "wikidata" not in self._columns:
            return None
        items = self._columns["wikidata"]
        return f"Q{items[entity]}" if entity < len(items) and items[entity] else None

    def with_id(self, name: str) -> int | None:
        """The entity that a Wikidata id or URL names."""
        item = _ITEM.fullmatch(name.strip())
        row = self._row("wikidata-items", int(item[1])) if item else None
        return None if row is None else int(self._columns["wikidata-entities"][row])

    def description(self, entity: int) -> str | None:
        row = self._row("described", entity)
        return None if row is None else self._columns.strings("descriptions")[row]

    def of(self, entity: int) -> Iterator[StoredFact]:
        columns = self._columns
        if "facts" not in columns or entity + 1 >= len(columns["facts-offsets"]):
            return
        rows = slice(*columns["facts-offsets"][entity : entity + 2].tolist())
        terms, values = columns.strings("fact-terms"), columns.strings("fact-values")
        for term, other in zip(columns["facts"][rows], columns["fact-objects"][rows].tolist(), strict=True):
            if (row := other - LITERAL) < 0:
                yield StoredFact(terms[term], other, None)
            else:
                datatype = terms[columns["fact-datatypes"][row]]
                yield StoredFact(
                    terms[term], values[row], None if datatype.startswith(_NO_UNITS) else datatype
                )

    def label(self, iri: str) -> str:
        """The words for a property or a unit: its source's, or else those in its IRI."""
        row = self._columns.strings("fact-terms").find(iri)
        if row is not None and (label := self._columns.strings("fact-labels")[row]):
            return label
        return words_in(iri)

    def _row(self, column: str, value: int) -> int | None:
        """Where a value stands in a sorted column."""
        if column not in self._columns:
            return None
        values = self._columns[column]
        row = int(values.searchsorted(np.uint32(value)))  # any wider type would copy the column
        return row if row < len(values) and values[row] == value else None
