"""The five kinds of edge. Each is found as a matrix of weights between keyphrases, with 0 for no edge."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged

from ...keyphrases.phrases import Phrase
from ...options.similarity import EDGE_KINDS, CollectionCounts, GraphSettings
from ...relatedness.milne_witten import milne_witten_matrix
from ...results.graph import ALT_NAME, CO_OCCURRENCE, ENTITY_TYPE, RELATEDNESS, SUBCLASS, Edge
from ...text.document import Document
from .labels import distinct, groupwise
from .sampled import sampled_relatedness

SYNONYM_WEIGHT = 1.0
HIERARCHY_WEIGHT = 0.8


def find_edges(
    document: Document, phrases: Sequence[Phrase], entities: Ragged, classes: Ragged, settings: GraphSettings
) -> tuple[Edge, ...]:
    """The edges of the kinds in `settings`. `entities` and `classes` have a row for each phrase."""
    index = document.index
    finders: dict[str, Callable[[], Array]] = {
        CO_OCCURRENCE: lambda: _co_occurrence(document, phrases, settings.background),
        RELATEDNESS: lambda: _relatedness(index, entities, settings),
        ALT_NAME: lambda: SYNONYM_WEIGHT * np.triu(_overlap(_sets(entities), _sets(entities))),
        SUBCLASS: lambda: HIERARCHY_WEIGHT * _below(index, classes, index.classes.parents, classes),
        ENTITY_TYPE: lambda: HIERARCHY_WEIGHT * _below(index, entities, index.classes.of_entity, classes),
    }
    edges = []
    for kind in EDGE_KINDS:
        if kind in settings.edges:
            weights = finders[kind]()
            pairs = np.argwhere(weights).tolist()
            edges += [Edge(u, v, kind, float(weights[u, v])) for u, v in pairs if u != v]
    return tuple(edges)


def entity_relatedness(settings: GraphSettings) -> Callable[[Index, Array, Array], Array]:
    """Only the paper's preset reads the inlinks of hubs whole."""
    return milne_witten_matrix if settings.preset else sampled_relatedness


def _co_occurrence(
    document: Document, phrases: Sequence[Phrase], background: CollectionCounts | None
) -> Array:
    """The number of sentences that two phrases share, as a share of the largest such number."""
    numbers = document.words.sentences
    sentences = [set(numbers[[first for first, _ in phrase.tokens]].tolist()) for phrase in phrases]
    counts = np.zeros((len(phrases), len(phrases)))
    for u, v in combinations(range(len(phrases)), 2):
        if shared := len(sentences[u] & sentences[v]):
            elsewhere = background.shared_sentences(phrases[u].stems, phrases[v].stems) if background else 0
            counts[u, v] = shared + elsewhere
    return counts / float(counts.max(initial=1))


def _relatedness(index: Index, entities: Ragged, settings: GraphSettings) -> Array:
    labels, groups = distinct(entities)
    related = entity_relatedness(settings)(index, labels, labels)
    np.fill_diagonal(related, 0)  # sharing an entity is `alt_name`
    best = groupwise(related, groups, groups)
    return np.triu(best * (best > settings.relatedness))


def _below(index: Index, labels: Ragged, directly_above: Ragged, classes: Ragged) -> Array:
    """Whether a label of one phrase lies, at any depth, under a class of another."""

    def above(group: Iterable[int]) -> set[int]:
        nearest = {parent for label in group for parent in directly_above[label].tolist()}
        return {ancestor for parent in nearest for ancestor in index.classes.ancestors(parent)}

    return _overlap([above(group) for group in _sets(labels)], _sets(classes))


def _sets(groups: Ragged) -> list[set[int]]:
    return [set(groups[row].tolist()) for row in range(len(groups))]


def _overlap(rows: list[set[int]], columns: list[set[int]]) -> Array:
    shared = [not row.isdisjoint(column) for row in rows for column in columns]
    return np.array(shared, np.float64).reshape(len(rows), len(columns))
