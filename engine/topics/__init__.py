"""Topics from categories.

By default the linker's entities vote for them (`linked`). The preset is conceptual indexing as Abi Chahine,
Chaignaud, Kotowicz and Pécuchet published it in 2011 (`indexing`).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from kbindex import Index

from ..options.text import TopicOptions
from ..results.topics import Topics
from .taxonomy import category_named, require_categories

if TYPE_CHECKING:
    from ..text.document import Document

__all__ = ["TopicSettings", "topics"]


@dataclass(frozen=True, slots=True)
class TopicSettings:
    """The options of `topics`; `of` checks them against an index."""

    top: int
    skip: int
    levels: int  # the paper's k
    excluded: frozenset[int]  # categories
    link_probability: float  # what those of a term's occurrences must add up to
    as_published: bool

    @classmethod
    def of(cls, index: Index, options: TopicOptions) -> Self:
        require_categories(index)
        excluded = frozenset(category_named(index, name) for name in options.exclude)
        as_published = options.preset == "paper"
        return cls(
            options.top, options.skip, options.levels, excluded, options.link_probability, as_published
        )


def topics(document: "Document", settings: TopicSettings) -> Topics:
    """A document's topics, important concepts and keywords."""
    from .indexing import index_document
    from .linked import linked_topics
    from .report import report

    shown = slice(settings.skip, settings.skip + settings.top)
    if not settings.as_published:
        return linked_topics(document, settings.excluded, settings.link_probability, settings.levels, shown)
    return report(
        index_document(document, settings.excluded, settings.link_probability), settings.levels, shown
    )
