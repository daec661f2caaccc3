"""What belongs to a class belongs to every class above it."""

from collections.abc import Iterable

from .hierarchy import Hierarchy


def with_ancestors(hierarchy: Hierarchy, nodes: Iterable[int]) -> list[int]:
    """Each node followed by those above it, with none repeated."""
    return list(dict.fromkeys(above for node in nodes for above in hierarchy.ancestors(node)))


def inherited_names(hierarchy: Hierarchy, entity: int) -> tuple[str, ...]:
    """The names of an entity's own nodes, and then of those above them."""
    own = hierarchy.of_entity[entity].tolist()
    return tuple(hierarchy.names[node] for node in dict.fromkeys(own + with_ancestors(hierarchy, own)))
