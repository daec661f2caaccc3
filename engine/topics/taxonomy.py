"""Articles and categories as one hierarchy of concepts.

A concept is numbered as its category, or as `~entity` if no category bears the article's name.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import pairwise

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.names.titles import CONCEPT_MARK, as_uri, category_prefix, concept_key, escape, title_of
from kbindex.util.arrays import Array, offsets_of, positions

from ..relatedness.caching import cached_on_owner
from ..text.words import stem
from .administrative import administrative

UNCHECKED, ALLOWED, REFUSED = range(3)

Place = tuple[int, tuple[int, ...]]  # an entity's concept, and its other categories

_MOST_REMEMBERED = 50_000  # places of entities, or names of concepts
_STRIDE = 256  # every 256th category name is kept in memory, to narrow each binary search

_administrative = cache(administrative)


@dataclass(slots=True)
class _Shared:
    """What all the documents of an index share."""

    statuses: Array
    sampled_names: list[str]
    places: dict[int, Place]
    described: dict[int, tuple[str, str]]  # the label and URI of concepts


@cached_on_owner
def _shared(index: Index) -> _Shared:
    names = index.categories.names
    return _Shared(np.zeros(len(names), np.uint8), names.take(np.arange(0, len(names), _STRIDE)), {}, {})


class Taxonomy:
    """What one document needs of the hierarchy, less the administrative and the excluded categories."""

    def __init__(self, index: Index, excluded: frozenset[int]) -> None:
        self.index = index
        self._categories = index.categories
        self._is_administrative = _administrative(index.manifest.language).search
        shared = _shared(index)
        if max(len(shared.places), len(shared.described)) > _MOST_REMEMBERED:
            shared.places, shared.described = {}, {}  # not cleared, as another thread may be reading them
        self._described = shared.described
        self.statuses, self._sampled_names, self._places = (
            shared.statuses,
            shared.sampled_names,
            shared.places,
        )
        if excluded:
            self.statuses, self._places = self.statuses.copy(), {}
            self.statuses[list(excluded)] = REFUSED
        self._status = self.statuses.data  # a memoryview reads single items faster than NumPy
        self.ancestries: dict[Place, dict[int, int]] = {}  # the cache of `ancestry.ancestries`

    def check(self, categories: Array) -> Array:
        """Whether each category is `ALLOWED` or `REFUSED`."""
        if len(new := categories[self.statuses[categories] == UNCHECKED]):
            self.statuses[new] = list(map(self._status_of, self._categories.names.take(new)))
        return np.asarray(self.statuses[categories])

    def parents_among(self, concepts: list[int]) -> dict[int, list[int]]:
        """Each category's own parents. Those of an article come from `place`."""
        numbers = np.array(concepts, np.int64)
        categories = numbers[numbers >= 0]
        above = self._categories.parents.take(categories)
        kept = positions(np.sort(categories), above.values) < len(categories)
        values, offsets = above.values[kept].tolist(), offsets_of(kept)[above.offsets].tolist()
        rows = pairwise(offsets)
        return {concept: values[slice(*next(rows))] if concept >= 0 else [] for concept in concepts}

    def place(self, entity: int) -> Place:
        if entity not in self._places:
            direct = list(filter(self._allows, self._categories.of_entity[entity].tolist()))
            concept = self._eponymous_category(entity, direct)
            self._places[entity] = concept, tuple(category for category in direct if category != concept)
        return self._places[entity]

    def is_placed(self, entity: int) -> bool:
        concept, direct = self.place(entity)
        return concept >= 0 or bool(direct)

    def describe(self, concepts: list[int]) -> tuple[list[str], list[str]]:
        """Their labels, and their URIs."""
        index, prefix = self.index, category_prefix(self.index.manifest.language)
        known = self._described
        new = [concept for concept in concepts if concept not in known]
        names = iter(
            self._categories.names.take(np.array([c for c in new if c >= 0], np.int64)) if new else ()
        )
        for concept in new:
            if concept < 0:
                title, uri = index.title(~concept), index.uri(~concept)
            elif (name := next(names)).startswith(CONCEPT_MARK):
                title, uri = index.category_title(concept), name[1:-1]
            else:
                title, uri = name, prefix + escape(name)
            known[concept] = title.replace("_", " ").strip(), uri
        return [known[c][0] for c in concepts], [known[c][1] for c in concepts]

    def _allows(self, category: int) -> bool:
        if self._status[category] == UNCHECKED:
            self._status[category] = self._status_of(self._categories.names[category])
        return self._status[category] == ALLOWED

    def _status_of(self, name: str) -> int:
        return REFUSED if self._is_administrative(f"_{name}_") and name[0] != CONCEPT_MARK else ALLOWED

    def _eponymous_category(self, entity: int, direct: list[int]) -> int:
        """The category with the entity's title, or one of its own that has the title in the plural."""
        if entity >= len(self.index.titles):
            return ~entity
        title, names = self.index.titles[entity], self._categories.names
        end = min(bisect_right(self._sampled_names, title) * _STRIDE, len(names))
        category = bisect_left(names, title, max(end - _STRIDE, 0), end)
        if category < end and names[category] == title and self._allows(category):
            return category
        if not title.startswith(CONCEPT_MARK):
            for category in direct:
                name = names[category]
                if name[:3] == title[:3] and self._stems(name) == self._stems(title):
                    return category
        return ~entity

    def _stems(self, name: str) -> list[str]:
        return [stem(word, self.index.manifest.language) for word in name.split("_")]


def require_categories(index: Index) -> None:
    """Refuse an index that has no categories."""
    if not len(index.categories):
        raise QueryError(
            f"{index.folder}: topics need categories, and this index has none; build it again with "
            "article_categories and skos_categories, or from Wikipedia's pages-articles"
        )


def category_named(index: Index, name: str) -> int:
    """The category meant by a label in any letter case, with or without its namespace, or by a URI."""
    names, title = index.categories.names, title_of(name)
    bare = title.partition(":")[2].lstrip("_") or title
    for spelling in (concept_key(as_uri(name) or name), title, bare):
        if (category := names.find(spelling)) is not None:
            return category
    starts = {start for t in (title, bare) for start in (t[:2], t[:2].capitalize(), t[:2].upper())}
    nearby = {
        index.category_title(category).casefold(): category
        for start in sorted({*starts, CONCEPT_MARK})
        for category in names.starting_with(start)
    }
    for spelling in (title.casefold(), bare.casefold()):
        if spelling in nearby:
            return nearby[spelling]
    close = [index.category_title(nearby[key]) for key in get_close_matches(bare.casefold(), nearby, 3, 0.8)]
    advice = f"did you mean {', '.join(close)}?" if close else "give a label or URI that `topics` shows"
    raise QueryError(f"{name!r} is not a category of {index.folder}; {advice}")
