"""An indexed document as users get it."""

from collections.abc import Iterable
from heapq import nsmallest

from kbindex import Index

from ..results.topics import Broader, Concept, ConceptGraph, Keyword, Rival, Sense, Support, Topic, Topics
from .dag import Dag
from .indexing import Indexed
from .taxonomy import Taxonomy


def report(indexed: Indexed, levels: int, shown: slice) -> Topics:
    """The part of each ranking that is `shown`, with the whole graph."""
    taxonomy, dag, index = indexed.taxonomy, indexed.dag, indexed.taxonomy.index
    nodes, edges = graph_of(taxonomy, dag, dag.scores.values())
    keywords = [
        Keyword(
            term.text,
            index.uri(entity),
            dag.keyword_score(entity),
            index.title(entity),
            nodes[taxonomy.place(entity)[0]].uri,
            tuple(term.offsets),
        )
        for entity, term in indexed.terms.items()
    ]
    unplaced = [
        Keyword(term.text, index.uri(entity), 0.0, index.title(entity), None, tuple(term.offsets))
        for entity, term in indexed.unplaced.items()
    ]

    def topic(concept: int, score: float) -> Topic:
        paths = []
        for entity, term in indexed.terms.items():
            if concept in dag.ancestries[entity]:
                steps = [nodes[step] for step in dag.path(entity, concept)]
                paths.append(support(term.text, term.offsets, steps))
        paths.sort(key=lambda path: len(path.uris))
        return Topic(nodes[concept].label, nodes[concept].uri, score, tuple(paths))

    levelled = dag.level_scores(levels)
    main = nsmallest(shown.stop, levelled, key=lambda c: (-levelled[c], -nodes[c].frequency, c))[shown]
    choices = sorted(indexed.choices, key=lambda choice: choice[0].offsets[0])
    return Topics(
        tuple(topic(concept, levelled[concept]) for concept in main),
        tuple(sorted(nodes.values(), key=lambda node: -node.score)[shown]),
        tuple(sorted(keywords + unplaced, key=lambda keyword: -keyword.score)[shown]),
        tuple(sense(index, term.text, term.offsets, scores) for term, scores in choices),
        ConceptGraph(tuple(keywords), tuple(nodes.values()), edges),
    )


def graph_of(
    taxonomy: Taxonomy, dag: Dag, scores: Iterable[float]
) -> tuple[dict[int, Concept], tuple[Broader, ...]]:
    """The nodes by concept, and the edges. The scores stand beside `dag.concepts`."""
    columns = (*taxonomy.describe(dag.concepts), scores, dag.frequency, dag.genericity, dag.diversity)
    nodes = dict(zip(dag.concepts, map(Concept, *columns), strict=True))
    edges = (Broader(node.uri, nodes[parent].uri) for c, node in nodes.items() for parent in dag.parents[c])
    return nodes, tuple(edges)


def support(text: str, offsets: list[tuple[int, int]], steps: list[Concept]) -> Support:
    return Support(text, tuple(offsets), tuple(s.label for s in steps), tuple(s.uri for s in steps))


def sense(index: Index, text: str, offsets: list[tuple[int, int]], scores: dict[int, float]) -> Sense:
    best, *others = (Rival(index.title(entity), index.uri(entity), score) for entity, score in scores.items())
    return Sense(text, best.entity, best.uri, best.score, tuple(offsets), tuple(others))
