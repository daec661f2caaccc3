"""The five kinds of edge. Each is found as a matrix of weights between keyphrases, with 0 for no edge."""

from collections.abc import Callable, Sequence

import numpy as np

from kbindex import Index
from kbindex.store.hierarchy import Classes
from kbindex.util.arrays import Array, Ragged, distinct_places

from ...keyphrases.phrases import Phrase
from ...options.similarity import EDGE_KINDS, CollectionCounts, GraphSettings
from ...relatedness.caching import cached_on_owner
from ...relatedness.milne_witten import milne_witten_matrix
from ...relatedness.sampled import sampled_relatedness
from ...results.graph import ALT_NAME, CO_OCCURRENCE, ENTITY_TYPE, RELATEDNESS, SUBCLASS, Edge
from .labels import distinct, groupwise

SYNONYM_WEIGHT = 1.0
HIERARCHY_WEIGHT = 0.8
_UNDIRECTED = np.array([not Edge(0, 0, kind, 0).directed for kind in EDGE_KINDS])[:, None, None]


def edge_weights(
    index: Index,
    sentences: Array,
    phrases: Sequence[Phrase],
    entities: Ragged,
    classes: Ragged,
    settings: GraphSettings,
) -> Array:
    """A matrix for each of `EDGE_KINDS`, empty unless `settings` has that kind.

    `entities` and `classes` have a row for each phrase. An edge that holds both ways is above the diagonal.
    """
    size = len(phrases)
    later = np.less.outer(np.arange(size), np.arange(size))
    finders: dict[str, Callable[[], Array]] = {
        CO_OCCURRENCE: lambda: _co_occurrence(sentences, phrases, later, settings.background),
        RELATEDNESS: lambda: later * _relatedness(index, entities, settings),
        ALT_NAME: lambda: SYNONYM_WEIGHT * (later & (_shared(entities, entities) > 0)),
        SUBCLASS: lambda: HIERARCHY_WEIGHT * _below(index, classes, index.classes.parents, classes),
        ENTITY_TYPE: lambda: HIERARCHY_WEIGHT * _below(index, entities, index.classes.of_entity, classes),
    }
    weights = np.zeros((len(EDGE_KINDS), size, size))
    for layer, kind in zip(weights, EDGE_KINDS, strict=True):
        if kind in settings.edges:
            layer[:] = finders[kind]()
    weights[:, np.arange(size), np.arange(size)] = 0
    return weights


def listed(weights: Array) -> tuple[Edge, ...]:
    """The edges of `edge_weights`."""
    kinds, sources, targets = cells = weights.nonzero()
    names = map(EDGE_KINDS.__getitem__, kinds.tolist())
    return tuple(map(Edge, sources.tolist(), targets.tolist(), names, weights[cells].tolist()))


def adjacency(weights: Array) -> tuple[Array, Array]:
    """From each node to each, the weight of the strongest edge and that of all edges together."""
    both_ways = weights + weights.transpose(0, 2, 1) * _UNDIRECTED
    return both_ways.max(axis=0), both_ways.sum(axis=0)


def entity_relatedness(settings: GraphSettings) -> Callable[[Index, Array, Array], Array]:
    """Only the paper's preset reads the inlinks of hubs whole."""
    return milne_witten_matrix if settings.preset else sampled_relatedness


def _co_occurrence(
    numbers: Array, phrases: Sequence[Phrase], later: Array, background: CollectionCounts | None
) -> Array:
    """The number of sentences that two phrases share, as a share of the largest such number."""
    firsts = Ragged.of([[first for first, _ in phrase.tokens] for phrase in phrases])
    sentences = Ragged(firsts.offsets, numbers[firsts.values])
    counts = later * _shared(sentences, sentences)
    if background:
        for u, v in np.argwhere(counts).tolist():
            counts[u, v] += background.shared_sentences(phrases[u].stems, phrases[v].stems)
    return np.asarray(counts / float(counts.max(initial=1)))


def _relatedness(index: Index, entities: Ragged, settings: GraphSettings) -> Array:
    labels, groups = distinct(entities)
    related = entity_relatedness(settings)(index, labels, labels)
    np.fill_diagonal(related, 0)  # sharing an entity is `alt_name`
    best = groupwise(related, groups, groups)
    return best * (best > settings.relatedness)


def _below(index: Index, labels: Ragged, directly_above: Ragged, classes: Ragged) -> Array:
    """Whether a label of one phrase lies, at any depth, under a class of another."""
    above: list[list[int]] = [[] for _ in range(len(labels))]
    if len(classes.values):
        for row, label in zip(labels.rows().tolist(), labels.values.tolist(), strict=True):
            for parent in directly_above[label].tolist():
                above[row] += _ancestors(index.classes, parent)
    return _shared(Ragged.of(above), classes) > 0


@cached_on_owner
def _ancestors(classes: Classes, number: int) -> list[int]:
    return list(classes.ancestors(number))


def _shared(rows: Ragged, columns: Ragged) -> Array:
    """How many distinct values each of `rows` has in common with each of `columns`."""
    values, places = distinct_places(np.concatenate((rows.values, columns.values)).astype(np.int64))
    held = np.zeros((len(rows) + len(columns), len(values)))
    held[np.concatenate((rows.rows(), len(rows) + columns.rows())), places] = 1
    return held[: len(rows)] @ held[len(rows) :].T
