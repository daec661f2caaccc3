"""Articles and categories as one hierarchy of concepts.

A concept is numbered as its category, or as `~entity` if no category bears the article's name.
"""

from difflib import get_close_matches
from functools import cache

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.titles import CONCEPT_MARK, as_uri, category_prefix, concept_key, escape, title_of

from ..text.words import stem
from .administrative import administrative

# Far enough up, nearly every category is above every other.
DEPTH = 5
MOST_ANCESTORS = 48

_administrative = cache(administrative)


class Taxonomy:
    """What one document needs of the hierarchy, less the administrative and the excluded categories."""

    def __init__(self, index: Index, excluded: frozenset[int]) -> None:
        self.index = index
        self._categories = index.categories
        self._offsets = index.categories.parents.offsets.data
        self._values = index.categories.parents.values.data
        self._is_administrative = _administrative(index.manifest.language).search
        self._allowed = dict.fromkeys(excluded, False)
        self._parents: dict[int, list[int]] = {}
        self._places: dict[int, tuple[int, list[int]]] = {}

    def parents(self, concept: int) -> list[int]:
        """A category's own parents. Those of an article come from `place`."""
        if concept < 0:
            return []
        if (found := self._parents.get(concept)) is None:
            listed = self._values[self._offsets[concept] : self._offsets[concept + 1]]
            found = self._parents[concept] = list(filter(self._allows, listed))
        return found

    def place(self, entity: int) -> tuple[int, list[int]]:
        """An entity's concept, and the other categories that its article is filed in."""
        if entity not in self._places:
            filed = list(filter(self._allows, self._categories.of_entity[entity].tolist()))
            concept = self._namesake(entity, filed)
            self._places[entity] = concept, [category for category in filed if category != concept]
        return self._places[entity]

    def is_placed(self, entity: int) -> bool:
        concept, filed = self.place(entity)
        return concept >= 0 or bool(filed)

    def ancestry(self, concept: int, filed: list[int]) -> dict[int, int]:
        """A concept and those above it, nearest first, each with the child that it was reached from."""
        below = {concept: concept} | dict.fromkeys([*filed, *self.parents(concept)][:MOST_ANCESTORS], concept)
        level = list(below)[1:]
        for _ in range(DEPTH - 1):
            known = len(below)
            for child in level:
                for parent in self.parents(child):
                    if len(below) > MOST_ANCESTORS:
                        return below
                    below.setdefault(parent, child)
            level = list(below)[known:]
        return below

    def label(self, concept: int) -> str:
        title = self.index.title(~concept) if concept < 0 else self.index.category_title(concept)
        return title.replace("_", " ").strip()

    def uri(self, concept: int) -> str:
        if concept < 0:
            return self.index.uri(~concept)
        name = self._categories.names[concept]
        if name.startswith(CONCEPT_MARK):
            return name[1:-1]
        return category_prefix(self.index.manifest.language) + escape(name)

    def _allows(self, category: int) -> bool:
        if (allowed := self._allowed.get(category)) is None:
            name = self._categories.names[category]
            allowed = name.startswith(CONCEPT_MARK) or not self._is_administrative(f"_{name}_")
            self._allowed[category] = allowed
        return allowed

    def _namesake(self, entity: int, filed: list[int]) -> int:
        """The category with the entity's title, or one of its own that has the title in the plural."""
        if entity >= len(self.index.titles):
            return ~entity
        title, names = self.index.titles[entity], self._categories.names
        if (category := names.find(title)) is not None and self._allows(category):
            return category
        if not title.startswith(CONCEPT_MARK):
            for category in filed:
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
