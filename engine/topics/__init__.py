"""Conceptual indexing (Abi Chahine, Chaignaud, Kotowicz and Pécuchet, 2011): topics from categories."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from kbindex import Index
from kbindex.errors import QueryError

from ..results.topics import Topics
from .taxonomy import category_named, require_categories

if TYPE_CHECKING:
    from ..text.document import Document

__all__ = ["LINK_PROBABILITY", "TopicSettings", "topics"]

LINK_PROBABILITY = 0.1


@dataclass(frozen=True, slots=True)
class TopicSettings:
    """The options of `topics`; `of` checks them against an index."""

    top: int
    skip: int
    levels: int  # the paper's k
    excluded: frozenset[int]  # categories
    link_probability: float  # what those of a term's occurrences must add up to

    @classmethod
    def of(
        cls, index: Index, top: int, skip: int, levels: int, exclude: Iterable[str], link_probability: float
    ) -> Self:
        require_categories(index)
        for name, value, least in (("top", top, 1), ("skip", skip, 0), ("levels", levels, 1)):
            if value < least:
                raise QueryError(f"{name} is {value}; give {least} or more")
        if not 0 <= link_probability <= 1:
            raise QueryError(f"link_probability is {link_probability}; give a number from 0 to 1")
        names = [exclude] if isinstance(exclude, str) else exclude
        return cls(top, skip, levels, frozenset(category_named(index, n) for n in names), link_probability)


def topics(document: "Document", settings: TopicSettings) -> Topics:
    """A document's topics, important concepts and keywords."""
    from kbindex.jit import collector_paused  # loads Numba

    from .indexing import index_document
    from .report import report

    shown = slice(settings.skip, settings.skip + settings.top)
    with collector_paused():  # the graph has thousands of nodes and edges
        return report(
            index_document(document, settings.excluded, settings.link_probability), settings.levels, shown
        )
