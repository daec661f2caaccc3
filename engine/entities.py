"""Questions about entities and classes by name, which need no text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.store.hierarchy import THING
from kbindex.titles import ONTOLOGY, escape

from .measures.milne_witten import milne_witten, nearest
from .measures.wpath import WPath
from .results import Entity, Relatedness

MEASURES = ("milne-witten", "wpath")
DEFAULT_MEASURE = "milne-witten"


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
    score: Callable[[int, int], float]
    best: Callable[[int, int], list[tuple[int, float]]]

    def between(self, a: str, b: str) -> Relatedness:
        first, second = self.resolve(a), self.resolve(b)
        return self._result(first, second, self.score(first, second))

    def nearest(self, a: str, top: int) -> tuple[Relatedness, ...]:
        first = self.resolve(a)
        return tuple(self._result(first, other, score) for other, score in self.best(first, top))

    def _result(self, a: int, b: int, score: float) -> Relatedness:
        return Relatedness(self.title(a), self.title(b), score, self.name, self.uri(a), self.uri(b))


def relatedness_measure(index: Index, name: str) -> RelatednessMeasure:
    if name == "milne-witten":
        score, best = partial(milne_witten, index), partial(nearest, index)
        return RelatednessMeasure(name, index.title, index.uri, index.resolve, score, best)
    if name == "wpath":
        wpath, names = WPath(index), index.classes.names
        return RelatednessMeasure(
            name,
            names.__getitem__,
            partial(_class_uri, index),
            wpath.resolve,
            wpath.between,
            partial(_nearest_classes, wpath, len(names)),
        )
    raise QueryError(f"{name!r} is not a relatedness measure; choose from {', '.join(MEASURES)}")


def _class_uri(index: Index, node: int) -> str:
    name = index.classes.names[node]
    return "http://www.w3.org/2002/07/owl#Thing" if name == THING else ONTOLOGY + escape(name)


def _nearest_classes(wpath: WPath, count: int, node: int, top: int) -> list[tuple[int, float]]:
    scores = [(other, wpath.between(node, other)) for other in range(count) if other != node]
    return sorted(scores, key=lambda pair: -pair[1])[:top]
