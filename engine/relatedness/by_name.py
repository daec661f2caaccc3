"""Questions about entities and classes by name, which need no text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from kbindex import Index
from kbindex.errors import UnknownEntityError
from kbindex.names.titles import ONTOLOGY, escape
from kbindex.store.facts import StoredFact
from kbindex.store.hierarchy import THING
from kbindex.store.inheritance import inherited_names

from ..documents.records import Failure
from ..options.entities import EntityOptions, MeasureOptions, NearestOptions, RelatedOptions
from ..results import Entity, Fact, Part, Relatedness
from .milne_witten import milne_witten
from .milne_witten import nearest as nearest_by_inlinks
from .naming import entity_named
from .neighbourhood import Neighbourhood
from .wpath import WPath


def describe(index: Index, options: EntityOptions) -> Entity:
    """What the index knows of an entity."""
    entity = entity_named(index, options.name)
    classes, categories = index.classes, index.categories
    facts = (_fact(index, stored) for stored in index.facts.of(entity))
    return Entity(
        entity=index.title(entity),
        uri=index.uri(entity),
        inlinks=int(index.indegree[entity]),
        outlinks=len(index.outlinks[entity]),
        pagerank=float(index.pagerank[entity]),
        page_id=int(index.page_ids[entity]) or None,
        types=inherited_names(classes, entity),
        categories=tuple(index.category_title(node) for node in categories.of_entity[entity]),
        wikidata=index.facts.wikidata(entity),
        description=index.facts.description(entity),
        facts=tuple(sorted(facts, key=lambda fact: fact.property.casefold())),
    )


def _fact(index: Index, stored: StoredFact) -> Fact:
    label, value = index.facts.label(stored.property), stored.object
    if isinstance(value, int):
        return Fact(label, index.title(value), stored.property, index.uri(value))
    return Fact(label, value, stored.property, unit=index.facts.label(stored.unit) if stored.unit else None)


def related(index: Index, options: RelatedOptions) -> Relatedness:
    """The relatedness of two entities or classes."""
    return relatedness_measure(index, options.measure).between(options.a, options.b)


def related_many(
    index: Index, pairs: Iterable[tuple[str, str]], options: MeasureOptions
) -> Iterator[Relatedness | Failure]:
    """The relatedness of each pair, or a failure if the index lacks one of its names."""
    measure = relatedness_measure(index, options.measure)
    for a, b in pairs:
        try:
            yield measure.between(a, b)
        except UnknownEntityError as error:
            yield Failure(f"{a}\t{b}", str(error))


def nearest(index: Index, options: NearestOptions) -> tuple[Relatedness, ...]:
    """The others that are most related to one, the best first."""
    return relatedness_measure(index, options.measure).nearest(options.a, options.top)


@dataclass(frozen=True, slots=True)
class RelatednessMeasure:
    """A measure over numbered things, asked by name."""

    name: str
    title: Callable[[int], str]
    uri: Callable[[int], str]
    resolve: Callable[[str], int]
    parts: Callable[[int, int], tuple[Part, ...]]
    best: Callable[[int, int], list[tuple[int, float]]]

    def between(self, a: str, b: str) -> Relatedness:
        return self._result(self.resolve(a), self.resolve(b))

    def nearest(self, a: str, top: int) -> tuple[Relatedness, ...]:
        first = self.resolve(a)
        return tuple(self._result(first, other) for other, _ in self.best(first, top))

    def _result(self, a: int, b: int) -> Relatedness:
        parts = self.parts(a, b)
        score = sum(part.contribution for part in parts)
        return Relatedness(self.title(a), self.title(b), score, self.name, self.uri(a), self.uri(b), parts)


def relatedness_measure(index: Index, name: str) -> RelatednessMeasure:
    if name == "neighbourhood":
        measure = Neighbourhood(index)
        return RelatednessMeasure(
            name, index.title, index.uri, partial(entity_named, index), measure.parts, measure.nearest
        )
    if name == "milne-witten":
        parts, best = (
            _one_part("shared inlinks", partial(milne_witten, index)),
            partial(nearest_by_inlinks, index),
        )
        return RelatednessMeasure(name, index.title, index.uri, partial(entity_named, index), parts, best)
    wpath, names = WPath(index), index.classes.names
    parts, best = _one_part("class path", wpath.between), partial(_nearest_classes, wpath, len(names))
    return RelatednessMeasure(name, names.__getitem__, partial(_class_uri, index), wpath.resolve, parts, best)


def _one_part(name: str, score: Callable[[int, int], float]) -> Callable[[int, int], tuple[Part, ...]]:
    return lambda a, b: (Part(name, score(a, b)),)


def _class_uri(index: Index, node: int) -> str:
    name = index.classes.names[node]
    return "http://www.w3.org/2002/07/owl#Thing" if name == THING else ONTOLOGY + escape(name)


def _nearest_classes(wpath: WPath, count: int, node: int, top: int) -> list[tuple[int, float]]:
    scores = [(other, wpath.between(node, other)) for other in range(count) if other != node]
    return sorted(scores, key=lambda pair: -pair[1])[:top]
