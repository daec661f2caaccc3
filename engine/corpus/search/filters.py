"""Narrow a search to the documents that link to certain entities."""

import numpy as np

from kbindex import Index
from kbindex.store.hierarchy import Hierarchy
from kbindex.util.arrays import Array

from ...linking.types import find_classes
from ...options.search import SearchFilter
from ...relatedness.naming import entity_named
from ...topics.taxonomy import category_named
from .views import CorpusView


def allowed_rows(view: CorpusView, only: SearchFilter) -> Array:
    """A mask of the live rows that pass."""
    return view.kept("allowed", lambda: _passing(view, only), only)


def _passing(view: CorpusView, only: SearchFilter) -> Array:
    index, inverted = view.index, view.inverted
    groups = [_called(index, name) for name in only.entities]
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


def _called(index: Index, name: str) -> Array:
    """The entity that a name means, and any mere link target with that title, which a text may link to."""
    return np.unique(
        [entity for entity in (entity_named(index, name), index.identify(name)) if entity is not None]
    )
