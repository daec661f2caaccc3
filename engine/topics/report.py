"""An indexed document as users get it."""

from heapq import nsmallest

from kbindex import Index

from ..results.topics import Broader, Concept, ConceptGraph, Keyword, Rival, Sense, Support, Topic, Topics
from .indexing import Indexed
from .terms import Term


def report(indexed: Indexed, levels: int, shown: slice) -> Topics:
    """The part of each ranking that is `shown`, with the whole graph."""
    taxonomy, dag, index = indexed.taxonomy, indexed.dag, indexed.taxonomy.index
    columns = (
        *taxonomy.describe(dag.concepts),
        dag.scores.values(),
        dag.frequency,
        dag.genericity,
        dag.diversity,
    )
    nodes = dict(zip(dag.concepts, map(Concept, *columns), strict=True))
    edges = [Broader(node.uri, nodes[parent].uri) for c, node in nodes.items() for parent in dag.parents[c]]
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
                labels, uris = tuple(step.label for step in steps), tuple(step.uri for step in steps)
                paths.append(Support(term.text, tuple(term.offsets), labels, uris))
        paths.sort(key=lambda path: len(path.uris))
        return Topic(nodes[concept].label, nodes[concept].uri, score, tuple(paths))

    levelled = dag.level_scores(levels)
    main = nsmallest(shown.stop, levelled, key=lambda c: (-levelled[c], -nodes[c].frequency, c))[shown]
    choices = sorted(indexed.choices, key=lambda choice: choice[0].offsets[0])
    return Topics(
        tuple(topic(concept, levelled[concept]) for concept in main),
        tuple(sorted(nodes.values(), key=lambda node: -node.score)[shown]),
        tuple(sorted(keywords + unplaced, key=lambda keyword: -keyword.score)[shown]),
        tuple(_sense(index, term, scores) for term, scores in choices),
        ConceptGraph(tuple(keywords), tuple(nodes.values()), tuple(edges)),
    )


def _sense(index: Index, term: Term, scores: dict[int, float]) -> Sense:
    best, *others = (Rival(index.title(entity), index.uri(entity), score) for entity, score in scores.items())
    return Sense(term.text, best.entity, best.uri, best.score, tuple(term.offsets), tuple(others))
