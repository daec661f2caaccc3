"""The options of a search in a stored corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .base import Options, option, top_option


@dataclass(frozen=True)
class SearchFilter(Options):
    """Narrows a search. A hit passes every filter.

    Attributes:
        entities: A hit links to each of these.
        types: A hit links to some entity of each of these classes, or of a subclass.
        categories: A hit links to some entity in each of these categories.
        depth: How many levels of subcategories to take in.
        where: Conditions on fields, such as `"date>=2024-03"`.
        sparql: A SELECT query. A hit links to some entity that it returns.
        cluster: The number of a cluster, among those that `Corpus.clusters()` gives with no options.

    Example:
        >>> SearchFilter(types="River").types
        ('River',)
    """

    entities: Sequence[str] = option((), "Only hits that link to this.", flag="entity", metavar="NAME")
    types: Sequence[str] = option((), "Only hits with an entity of this class.", flag="type", metavar="CLASS")
    categories: Sequence[str] = option(
        (), "Only hits with an entity in this category.", flag="category", metavar="NAME"
    )
    # Far enough down, nearly every category is below every other.
    depth: int = option(2, "Levels of subcategories to take in.", least=0, metavar="N")
    where: Sequence[str] = option(
        (), "Only documents whose field compares so, with =, !=, <, <=, > or >=.", metavar="FIELD=VALUE"
    )
    sparql: str | None = option(
        None, "Only documents with an entity that this SELECT query returns.", metavar="QUERY"
    )
    cluster: int | None = option(
        None, "Only documents in this cluster of a plain `corpus clusters`.", least=-1, metavar="N"
    )


EVERYTHING = SearchFilter()
UNITS = ("document", "passage")


@dataclass(frozen=True)
class SearchOptions(Options):
    top: int = top_option("hits")
    skip: int = option(0, "How many of the best hits to pass over.", least=0, metavar="N")
    unit: str = option(UNITS[0], "What a hit is. A document can give several passages.", choices=UNITS)
    plain: bool = option(False, "Read no quotation marks, signs or operators in the query.")
    explain: bool = option(False, "Show what each score is made of.")
    exhaustive: bool = option(False, "Score every document, not just the likely ones. It is slow.")
    only: SearchFilter = EVERYTHING

    def for_stored(self) -> dict[str, Any]:
        """The keyword arguments of a search by a stored document, which is always plain."""
        return {name: value for name, value in self.keywords().items() if name != "plain"}
