"""The views of an entity, of the entities in a class or category or among its inlinks, and of typed names."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.errors import CorpusError, QueryError, UnknownEntityError
from kbindex.store.hierarchy import Hierarchy
from kbindex.util.arrays import Array

from ....corpus.occurrences.naming import names_starting
from ....corpus.search.bags import best
from ....corpus.search.filters import nodes_below
from ....engine import Engine
from ....linking.types import find_classes
from ....options.search import SearchFilter
from ....relatedness.naming import entity_named, weighed_senses
from ....render.html.wording import class_name
from ....results.flat import FlatTable
from ....results.tables import table_of
from ....topics.taxonomy import category_named
from ..answers import open_corpus
from .screens import Screen, Visit, viewing

_OFFERED, _EXAMPLES, _DOCUMENTS, _COMPANIONS, _LISTED, _MOST_NARROWER = 8, 6, 5, 12, 60, 100


@dataclass(frozen=True, slots=True)
class NameOffer:
    name: str  # as an address takes it
    note: str


def entity(engine: Engine, visit: Visit, screen: Screen) -> None:
    """What the index knows of a name, and the documents that mention it. Either is enough."""
    name, fields, index = visit.site.get("entity").strip(), screen.fields, engine.index
    if not name:
        fields["examples"] = _titles(index, _best_known(index, np.arange(len(index.titles)), _EXAMPLES))
        return
    screen.title = name.replace("_", " ")
    with suppress(UnknownEntityError):
        fields["found"] = found = engine.entity(name)
        name, screen.title = found.entity, found.entity.replace("_", " ")
        fields["nearest"], screen.table = engine.nearest(name), table_of([found])
        fields["others"] = [each for each in _senses(index, visit.site.get("entity"), 6) if each != name]
    if visit.site.has_corpus:
        corpus = open_corpus(engine)
        with suppress(UnknownEntityError):
            fields["hits"] = corpus.search(top=_DOCUMENTS, only=SearchFilter(entities=(name,)))
        if fields.get("hits"):
            with suppress(CorpusError):  # one from version 0.2.0 cannot count until it is reindexed
                fields["companions"] = corpus.entities(top=_COMPANIONS, together_with=name)
    fields["name"] = name
    if "found" not in fields and "hits" not in fields:
        fields["offers"] = _offers(engine, visit, name) or [
            NameOffer(title, "") for title in index.close_titles(name.replace(" ", "_"))
        ]


def names(engine: Engine, visit: Visit, screen: Screen) -> None:
    """What the script shows under a box as a name is typed."""
    screen.fields["offers"] = _offers(engine, visit, visit.site.get("typed").strip())


def members(engine: Engine, visit: Visit, screen: Screen) -> None:
    """The entities of a class or a category, or those that link to one, the best known first."""
    index, site, fields = engine.index, visit.site, screen.fields
    if name := site.get("type"):
        screen.title, fields["kind"] = class_name(name), "type"
        nodes = sorted(find_classes(index, [name]))
        found = _members_of(index.classes, nodes_below(index.classes, nodes, len(index.classes)))
        fields.update(_relatives(index.classes, nodes[0], index.classes.names.__getitem__))
    elif name := site.get("category"):
        node = category_named(index, name)
        screen.title, fields["kind"] = index.category_title(node).replace("_", " "), "category"
        found = _members_of(index.categories, nodes_below(index.categories, [node], 0))
        fields.update(_relatives(index.categories, node, index.category_title))
    elif name := site.get("inlinks"):
        target = entity_named(index, name)
        screen.title, fields["kind"] = (
            f"Pages that link to {index.title(target).replace('_', ' ')}",
            "inlinks",
        )
        found = index.inlinks(target).astype(np.int64)
    else:
        raise QueryError("the address names no class, category or entity; start from an entity's page")
    skip, top = visit.page(_LISTED)
    titles = (
        _titles(index, _best_known(index, found, min(skip + top, len(found)))[skip:]) if len(found) else []
    )
    fields.update(name=name, titles=titles, total=len(found), skip=skip, top=top)
    screen.table = FlatTable([{"entity": title} for title in titles], {"entity": str})


def _offers(engine: Engine, visit: Visit, typed: str) -> list[NameOffer]:
    """The senses of a whole name, then the collection's own names, then the titles that begin so."""
    index, offers = engine.index, {}
    if not typed:
        return []
    for title in _senses(index, typed, _OFFERED // 2):
        offers[title] = _class_of(index, title)
    if visit.site.has_corpus:
        with viewing(engine) as view:
            for each in names_starting(view, typed, 3):
                offers.setdefault(each.name, "in the collection")
    start = typed.replace(" ", "_")
    spellings = {start, start[:1].upper() + start[1:], start.title()}
    rows = [np.arange(found.start, found.stop) for found in map(index.titles.starting_with, spellings)]
    for title in _titles(index, _best_known(index, np.unique(np.concatenate(rows)), _OFFERED)):
        offers.setdefault(title, _class_of(index, title))
    return [NameOffer(*offer) for offer in offers.items()][:_OFFERED]


def _senses(index: Index, name: str, top: int) -> list[str]:
    senses, weights = weighed_senses(index, name)
    return [
        index.title(sense)
        for sense, weight in zip(senses[:top], weights, strict=False)
        if weight > weights[0] / 50
    ]


def _class_of(index: Index, title: str) -> str:
    own = index.classes.of_entity[index.resolve(title)]
    return index.classes.labels[own[0]] if len(own) else ""


def _best_known(index: Index, entities: Array, top: int) -> Array:
    return np.asarray(
        entities[best(index.indegree[entities].astype(np.int64), np.ones(len(entities), np.bool_), top)]
    )


def _titles(index: Index, entities: Array) -> list[str]:
    return list(map(index.title, entities.tolist()))


def _members_of(hierarchy: Hierarchy, inside: Array) -> Array:
    memberships = hierarchy.of_entity
    return np.unique(
        memberships.offsets.searchsorted(np.flatnonzero(inside[memberships.values]), "right") - 1
    )


def _relatives(hierarchy: Hierarchy, node: int, name_of: Callable[[int], str]) -> dict[str, list[str]]:
    parents = hierarchy.parents
    children = parents.offsets.searchsorted(np.flatnonzero(parents.values == node), "right") - 1
    return {
        "broader": list(map(name_of, parents[node].tolist())),
        "narrower": list(map(name_of, children[:_MOST_NARROWER].tolist())),
    }
