"""Ontology classes in linking: as evidence, and as a filter on the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError, UnknownEntityError
from kbindex.store.hierarchy import THING
from kbindex.store.inheritance import with_ancestors
from kbindex.util.arrays import Array

from ..relatedness.caching import cached_on_owner
from ..relatedness.class_names import classes_called
from .links import NO_ENTITY

PERSON, PLACE, ORGANISATION, WORK = 1, 2, 4, 8
KIND_CLASSES = {PERSON: "Person", PLACE: "Place", ORGANISATION: "Organisation", WORK: "Work"}


@cached_on_owner
def class_kinds(index: Index) -> Array:
    """For each class, whether it is a person, place, organisation or work, as flags."""
    classes = index.classes
    roots = {classes.names.find(name): flag for flag, name in KIND_CLASSES.items()}
    flags = [sum(roots.get(above, 0) for above in classes.ancestors(node)) for node in range(len(classes))]
    return np.array(flags, np.int64)


@dataclass(frozen=True, slots=True)
class TypeFilter:
    """Passes an entity of any wanted class, if there are any, and of no unwanted one. Classes inherit."""

    wanted: frozenset[int]
    unwanted: frozenset[int]

    @classmethod
    def of(cls, index: Index, types: Sequence[str], exclude_types: Sequence[str]) -> Self | None:
        if not types and not exclude_types:
            return None
        return cls(find_classes(index, types), find_classes(index, exclude_types))

    def passes(self, index: Index, entities: Array) -> Array:
        distinct, classes = set(entities.tolist()) - {NO_ENTITY}, index.classes.of_entity
        return np.isin(entities, [each for each in distinct if self._fits(index, classes[each].tolist())])

    def passes_guessed(self, index: Index, kinds: Array) -> Array:
        """As `passes`, for the types that were guessed of unknown names."""

        def nodes(kind: int) -> list[int]:
            node = index.classes.names.find(KIND_CLASSES.get(kind, THING))
            return [] if node is None else [node]

        return np.isin(kinds, [kind for kind in set(kinds.tolist()) if self._fits(index, nodes(kind))])

    def _fits(self, index: Index, nodes: list[int]) -> bool:
        own = set(with_ancestors(index.classes, nodes))
        return (not self.wanted or bool(own & self.wanted)) and not own & self.unwanted


def find_classes(index: Index, names: Sequence[str]) -> frozenset[int]:
    """All the classes that one name, or any of several, may mean."""
    listed = [names] if isinstance(names, str) else names
    try:
        return frozenset(node for name in listed for node in classes_called(index, name))
    except UnknownEntityError as error:  # here a class is a setting, not what the query is about
        raise QueryError(str(error)) from error
