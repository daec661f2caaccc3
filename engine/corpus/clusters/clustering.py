"""The named clusters of a corpus, kept for as long as it stays the same."""

from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from kbindex.util.arrays import Array, unit_rows

from ...options.clusters import ClusterOptions
from ...results import Cluster
from ..occurrences.counting import characteristic
from ..search.filters import allowed_rows
from ..search.views import CorpusView
from .assignment import Assignment
from .islands import islands
from .membership import OUTLIERS, default_membership, membership
from .naming import names_of
from .space import meanings_of, themes_of

OUTLIERS_LABEL = "Outliers"
ENTITIES, TYPICAL = 8, 3
_TEXTS_READ = 1600  # in all, for the labels
_CHARACTERS_READ = 2000  # of each
_COPY = 0.7  # the share of their terms that two documents have in common


@dataclass(frozen=True, slots=True, eq=False)
class Clustering:
    clusters: tuple[Cluster, ...]
    rows: Array  # of the documents that passed the filters, rising
    labels: Array  # the cluster number of each of those rows
    assignment: Assignment = field(repr=False)


def clustering(view: CorpusView, options: ClusterOptions) -> Clustering:
    # That of the whole corpus is asked for again and again, so no other takes its place.
    name = "clustering" if options == ClusterOptions() else "other clustering"
    return view.kept(name, lambda: _clustering(view, options), options)


def map_of(clustering: Clustering, most: int = 2000) -> tuple[Array, Array]:
    """The rows of a seeded sample, rising, and their places in the unit square. Empty texts have none."""
    found = clustering.assignment
    shown = np.arange(len(found.sample))[:most]
    if not len(shown):
        return clustering.rows[:0], np.zeros((0, 2))
    chosen = found.sample[shown]
    with threadpool_limits(1):
        places = islands(found.vectors[shown], found.groups[chosen], found.is_outlier[chosen])
    order = chosen.argsort()
    return clustering.rows[chosen[order]], places[order]


def _clustering(view: CorpusView, options: ClusterOptions) -> Clustering:
    if options == ClusterOptions():
        rows, ids, labels, found = default_membership(view)
    else:
        rows, ids, labels, found = membership(
            view, np.flatnonzero(allowed_rows(view, options.only)), options.count
        )
    numbers = range(1, int(labels.max(initial=0)) + 1)
    with threadpool_limits(1):  # sums that threads share out round differently
        names = _names(view, rows, labels, found, numbers) if numbers else []
    groups = np.full(len(view.inverted.live), -1)
    groups[rows] = np.maximum(labels - 1, -1)
    entities = characteristic(view, groups, 3 * ENTITIES)  # the index lacks some of them
    order = np.lexsort((np.array(list(map(str, ids)), object), found.text_keys, -found.typicality.round(5)))
    ordered, clusters = labels[order], []
    for number, (label, keyphrases), own in zip(numbers, names, entities, strict=True):
        members = order[ordered == number]
        documents = tuple(ids[at] for at in members.tolist())
        typical = tuple(documents[at] for at in _unlike(view, rows[members[:100]], TYPICAL))
        titles = tuple(each.entity for each in own if each.entity)[:ENTITIES]
        clusters.append(Cluster(number, label, documents, titles, keyphrases, typical))
    if outliers := order[ordered == OUTLIERS].tolist():
        clusters.append(Cluster(OUTLIERS, OUTLIERS_LABEL, tuple(ids[at] for at in outliers)))
    return Clustering(tuple(clusters), rows, labels, found)


def _names(
    view: CorpusView, rows: Array, labels: Array, found: Assignment, numbers: range
) -> list[tuple[str, tuple[str, ...]]]:
    """Labels come from a random sample of each cluster, as its most typical documents may be one story."""
    texts, centres, encoder = [], [], view.index.encoder
    for number in numbers:
        own = found.sample[labels[found.sample] == number]
        own = own[np.unique(found.text_keys[own], return_index=True)[1]]
        chosen = rows[own[: np.clip(_TEXTS_READ // len(numbers), 20, 200)]]
        chosen = chosen[_unlike(view, chosen, len(chosen))]
        texts.append(list(map(_opening, view.snapshot.texts(chosen))))
        analyses = view.snapshot.analyses(chosen)
        vectors = themes_of(analyses) if encoder is None else meanings_of(analyses, encoder.dimensions)
        centres.append(unit_rows(vectors.sum(axis=0)))
    return names_of(view.index, texts, centres)


def _opening(text: str) -> str:
    text = text.lstrip()
    return text if len(text) <= _CHARACTERS_READ else text[:_CHARACTERS_READ].rsplit(maxsplit=1)[0]


def _unlike(view: CorpusView, rows: Array, most: int) -> list[int]:
    """The positions of the first few rows of which no two are copies, or nearly."""
    kept: dict[int, set[int]] = {}
    for at, analysis in enumerate(view.snapshot.analyses(rows)):
        terms = set(analysis.search_fields.terms.tolist())
        if all(len(terms & other) < _COPY * max(len(terms), len(other)) for other in kept.values()):
            kept[at] = terms
        if len(kept) == most:
            break
    return list(kept)
