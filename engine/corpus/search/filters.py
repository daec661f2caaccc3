"""Narrow a corpus to the documents that have certain fields, or that mention certain entities."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError, UnknownEntityError
from kbindex.store.hierarchy import Hierarchy
from kbindex.util.arrays import Array

from ...linking.types import find_classes
from ...options.search import SearchFilter
from ...relatedness.naming import entity_named
from ...topics.taxonomy import category_named
from ..occurrences.naming import rows_naming
from .views import CorpusView


@dataclass(frozen=True, slots=True)
class Selection:
    """What a filter comes to in one corpus."""

    allowed: Array  # a mask of the live rows that pass
    named: list[Array]  # the entities of each name that the index has
    kinds: list[Array]  # the entities of each class, each category and the SPARQL query
    unknown: list[str]  # the names that only the corpus has


def selection(view: CorpusView, only: SearchFilter) -> Selection:
    return view.kept("selection", lambda: _selection(view, only), only)


def allowed_rows(view: CorpusView, only: SearchFilter) -> Array:
    """A mask of the live rows that pass. It is shared, so do not write to it."""
    return selection(view, only).allowed


def chosen_entities(view: CorpusView, only: SearchFilter) -> Array | None:
    """The sorted entities that pass every class, category and SPARQL filter, or None if there is none."""
    kinds = selection(view, only).kinds
    return reduce(np.intersect1d, kinds) if kinds else None


def _selection(view: CorpusView, only: SearchFilter) -> Selection:
    allowed, named, unknown = view.inverted.live.copy(), [], []
    if only.where:
        from ..fields.columns import rows_where

        allowed &= rows_where(view, only.where)
    if only.cluster is not None:
        from ..clusters.membership import rows_in_cluster  # which loads scikit-learn

        allowed &= rows_in_cluster(view, only.cluster)
    for name in only.entities:
        entities, rows = _mentioning(view, name)
        allowed &= rows
        if entities is not None:
            named.append(entities)
        else:
            unknown.append(name)
    kinds = _kinds(view, only)
    for entities in kinds:
        allowed &= view.inverted.linking_to(entities)
    return Selection(allowed, named, kinds, unknown)


def _mentioning(view: CorpusView, name: str) -> tuple[Array | None, Array]:
    """A name's entities and their rows. If those are in no document, the corpus's own name is meant."""
    try:
        entities = _called(view.index, name)
    except UnknownEntityError:
        if (naming := rows_naming(view, name)) is None:
            raise
        return None, naming
    rows = view.inverted.linking_to(entities)
    if not rows.any() and (naming := rows_naming(view, name)) is not None:
        return None, naming
    return entities, rows


def _kinds(view: CorpusView, only: SearchFilter) -> list[Array]:
    index, kinds = view.index, []
    for name in only.types:
        below = nodes_below(index.classes, list(find_classes(index, [name])), len(index.classes))
        kinds.append(_members(view, "classes", below))
    for name in only.categories:
        below = nodes_below(index.categories, [category_named(index, name)], only.depth)
        kinds.append(_members(view, "categories", below))
    if only.sparql is not None:
        kinds.append(view.kept("selected", lambda: _selected(index, str(only.sparql)), only.sparql))
    return kinds


def nodes_below(hierarchy: Hierarchy, roots: list[int], depth: int) -> Array:
    """A mask of the nodes at most `depth` levels below a root."""
    inside, children = np.zeros(len(hierarchy), np.bool_), hierarchy.parents.rows()
    inside[roots] = True
    for _ in range(depth):
        reached = children[inside[hierarchy.parents.values]]
        if inside[reached].all():
            break
        inside[reached] = True
    return inside


def _members(view: CorpusView, hierarchy: str, inside: Array) -> Array:
    """Of the entities that the corpus links to, those that belong to some nodes."""

    def memberships() -> tuple[Array, Array]:
        linked = view.inverted.linked_entities()
        linked = linked[linked < len(view.index.titles)]  # those of `--names` belong to none
        own = getattr(view.index, hierarchy).of_entity.take(linked)
        return linked[own.rows()], own.values

    entities, nodes = view.kept(f"linked {hierarchy}", memberships)
    return np.unique(entities[inside[nodes]])


def _selected(index: Index, query: str) -> Array:
    """The entities in any column of a SELECT query's answer."""
    from kbindex.store import sparql

    try:
        answer = sparql.query(index, query)
    except QueryError as error:
        raise QueryError(f"`sparql=`: {error}") from None
    if "results" not in answer or answer["head"]["vars"] == ["subject", "predicate", "object"]:
        raise QueryError("`sparql=` must select entities, as in SELECT ?river { ?river a dbo:River }")
    terms = [term for row in answer["results"]["bindings"] for term in row.values()]
    found = {index.identify(uri) for uri in {term["value"] for term in terms if term["type"] == "uri"}}
    entities = sorted(entity for entity in found if entity is not None)
    if terms and not entities:
        raise QueryError(
            f"`sparql=` returns no entities, but values such as {terms[0]['value']!r}; "
            "select the variable that stands for the entities"
        )
    return np.array(entities, np.int64)


def _called(index: Index, name: str) -> Array:
    """The entity that a name means, and any mere link target with that title, which a text may link to."""
    return np.unique(
        [entity for entity in (entity_named(index, name), index.identify(name)) if entity is not None]
    )
