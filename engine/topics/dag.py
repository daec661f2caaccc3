"""A document's DAG, with the paper's measures. Sets of terms and of concepts are the bits of an integer."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from math import log10
from statistics import fmean

from .ancestry import Ancestry, ancestries
from .taxonomy import Taxonomy


class Dag:
    """The merged ancestries of some entities, each of which is one of the paper's terms."""

    def __init__(self, taxonomy: Taxonomy, entities: Iterable[int]) -> None:
        self.ancestries: dict[int, Ancestry] = {}  # by entity
        self.parents = self._merge(taxonomy, list(entities))
        terms: dict[int, int] = defaultdict(int)
        for position, ancestry in enumerate(self.ancestries.values()):
            for concept in ancestry:
                terms[concept] |= 1 << position
        self.concepts = _children_first(self.parents)

        below = {concept: 1 << position for position, concept in enumerate(self.concepts)}
        alone = dict.fromkeys(self.concepts, 0)  # the terms that give it a child link which no other gives
        for position, ancestry in enumerate(self.ancestries.values()):
            alone[next(iter(ancestry))] |= 1 << position
        for child in self.concepts:
            for parent in self.parents[child]:
                below[parent] |= below[child]
                if (givers := terms[child] & terms[parent]).bit_count() == 1:
                    alone[parent] |= givers

        self.frequency = [terms[c].bit_count() for c in self.concepts]  # these three stand beside `concepts`
        self.genericity = [bits.bit_count() for bits in below.values()]
        self.diversity = [alone[c].bit_count() * (terms[c].bit_count() > 1) for c in self.concepts]
        # The paper prints the score without this ratio, but its Table II has it.
        ratio = len(self.concepts) / max(len(self.ancestries), 1)
        measures = zip(self.concepts, self.frequency, self.genericity, self.diversity, strict=True)
        self.scores = {c: log10(ratio * f / g + 1) * (d + 1) for c, f, g, d in measures}

    def keyword_score(self, entity: int) -> float:
        return fmean([self.scores[concept] for concept in self.ancestries[entity]])

    def level_scores(self, levels: int) -> dict[int, float]:
        """For each category, the scores of those at most `levels` below it, added up."""
        totals = {concept: 0.0 for concept in self.concepts if concept >= 0}
        for concept, score in self.scores.items():
            above = level = set(self.parents[concept])
            for _ in range(levels - 1):
                if not (level := {parent for child in level for parent in self.parents[child]} - above):
                    break
                above = above | level
            for ancestor in above:
                totals[ancestor] += score
        return totals

    def path(self, entity: int, concept: int) -> list[int]:
        """The way up from an entity's own concept to one in its ancestry."""
        below, path = self.ancestries[entity], [concept]
        while below[path[-1]] != path[-1]:
            path.append(below[path[-1]])
        return path[::-1]

    def _merge(self, taxonomy: Taxonomy, entities: list[int]) -> dict[int, list[int]]:
        """Fill in the ancestries, and give each of their concepts its parents among them."""
        places = {entity: taxonomy.place(entity) for entity in entities}
        while True:
            self.ancestries = dict(zip(places, ancestries(taxonomy, list(places.values())), strict=True))
            parents = taxonomy.parents_among(list(dict.fromkeys(chain(*self.ancestries.values()))))
            # An article may be in a subcategory of its own category. Merged, the two would close a cycle.
            acyclic, broader = {}, set(chain(*parents.values(), *(direct for _, direct in places.values())))
            for entity, (concept, direct) in places.items():
                kept = tuple(c for c in direct if c in parents)
                if concept in broader:
                    kept = tuple(c for c in kept if not _reaches(parents, c, concept))
                parents[concept] += [category for category in kept if category not in parents[concept]]
                acyclic[entity] = concept, kept
            if acyclic == places:
                return parents
            places = acyclic


def _reaches(parents: dict[int, list[int]], start: int, goal: int) -> bool:
    seen, queue = {start}, [start]
    for concept in queue:
        new = [parent for parent in parents[concept] if parent not in seen]
        seen.update(new)
        queue += new
    return goal in seen


def _children_first(parents: dict[int, list[int]]) -> list[int]:
    waiting = dict(Counter(chain.from_iterable(parents.values())))
    order = [concept for concept in parents if concept not in waiting]
    for concept in order:
        for parent in parents[concept]:
            waiting[parent] -= 1
            if not waiting[parent]:
                order.append(parent)
    return order
