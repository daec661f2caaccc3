"""Questions about entities and classes by name, which need no text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.store.hierarchy import THING
from kbindex.titles import ONTOLOGY, escape

from .measures.milne_witten import milne_witten, nearest
from .measures.neighbourhood import Neighbourhood
from .measures.wpath import WPath
from .results import Entity, Part, Relatedness

MEASURES = ("neighbourhood", "milne-witten", "wpath")
DEFAULT_MEASURE = "neighbourhood"


def describe(index: Index, name: str) -> Entity:
    entity = index.resolve(name)
    classes, categories = index.classes, index.categories
    own = classes.of_entity[entity].tolist()
    types = dict.fromkeys([*own, *(above for node in own for above in classes.ancestors(node))])
    return Entity(
        entity=index.title(entity),
        uri=index.uri(entity),
        inlinks=int(index.indegree[entity]),
        outlinks=len(index.outlinks[entity]),
        pagerank=float(index.pagerank[entity]),
        page_id=int(index.page_ids[entity]) or None,
        types=tuple(classes.names[node] for node in types),
        categories=tuple(index.category_title(node) for node in categories.of_entity[entity]),
    )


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
        return RelatednessMeasure(name, index.title, index.uri, index.resolve, measure.parts, measure.nearest)
    if name == "milne-witten":
        parts, best = _one_part("shared inlinks", partial(milne_witten, index)), partial(nearest, index)
        return RelatednessMeasure(name, index.title, index.uri, index.resolve, parts, best)
    if name == "wpath":
        wpath, names = WPath(index), index.classes.names
        return RelatednessMeasure(
            name,
            names.__getitem__,
            partial(_class_uri, index),
            wpath.resolve,
            _one_part("class path", wpath.between),
            partial(_nearest_classes, wpath, len(names)),
        )
    raise QueryError(f"{name!r} is not a relatedness measure; choose from {', '.join(MEASURES)}")


def _one_part(name: str, score: Callable[[int, int], float]) -> Callable[[int, int], tuple[Part, ...]]:
    return lambda a, b: (Part(name, score(a, b)),)


def _class_uri(index: Index, node: int) -> str:
    name = index.classes.names[node]
    return "http://www.w3.org/2002/07/owl#Thing" if name == THING else ONTOLOGY + escape(name)


def _nearest_classes(wpath: WPath, count: int, node: int, top: int) -> list[tuple[int, float]]:
    scores = [(other, wpath.between(node, other)) for other in range(count) if other != node]
    return sorted(scores, key=lambda pair: -pair[1])[:top]
