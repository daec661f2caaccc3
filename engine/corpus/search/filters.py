"""Narrow a search to the documents that link to certain entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kbindex import Index
from kbindex.arrays import Array
from kbindex.errors import QueryError
from kbindex.store.hierarchy import Hierarchy

from ...linking.types import find_classes
from ...topics.taxonomy import category_named

if TYPE_CHECKING:
    from .inverted import InvertedIndex

DEPTH = 2  # far enough down, nearly every category is below every other


@dataclass(frozen=True, slots=True)
class SearchFilter:
    """A hit links to each of `entities`, and to some entity of each of `types` and of `categories`.

    A class takes in all its subclasses, and a category those up to `depth` levels below it.
    """

    entities: Sequence[str] = ()
    types: Sequence[str] = ()
    categories: Sequence[str] = ()
    depth: int = DEPTH

    def __post_init__(self) -> None:
        for field in ("entities", "types", "categories"):
            names = getattr(self, field)
            object.__setattr__(self, field, (names,) if isinstance(names, str) else tuple(names))
        if self.depth < 0:
            raise QueryError(f"depth is {self.depth}; give 0 or more")


EVERYTHING = SearchFilter()


def allowed_rows(index: Index, inverted: "InvertedIndex", only: SearchFilter) -> Array:
    """A mask of the live rows that pass."""
    groups = [np.array([index.resolve(name)]) for name in only.entities]
    if only.types or only.categories:
        linked = inverted.linked_entities()
        linked = linked[linked < len(index.titles)]  # those of `--names` are filed nowhere
        for name in only.types:
            roots = list(find_classes(index, [name]))
            groups.append(_members(index.classes, roots, len(index.classes), linked))
        for name in only.categories:
            groups.append(_members(index.categories, [category_named(index, name)], only.depth, linked))
    allowed = inverted.live.copy()
    for entities in groups:
        allowed &= inverted.linking_to(entities)
    return allowed


def _members(hierarchy: Hierarchy, roots: list[int], depth: int, entities: Array) -> Array:
    """Those of some entities that are filed at most `depth` levels below a root."""
    inside, children = np.zeros(len(hierarchy), np.bool_), hierarchy.parents.rows()
    inside[roots] = True
    for _ in range(depth):
        reached = children[inside[hierarchy.parents.values]]
        if inside[reached].all():
            break
        inside[reached] = True
    filed = hierarchy.of_entity.take(entities)
    return np.asarray(entities[np.unique(filed.rows()[inside[filed.values]])])
