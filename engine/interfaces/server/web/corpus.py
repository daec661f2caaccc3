"""The views of the collection: its overview, its clusters, and search."""

from dataclasses import replace

import numpy as np

from kbindex.util.arrays import Array

from ....corpus.clusters.clustering import clustering
from ....corpus.fields.columns import summaries
from ....corpus.occurrences.counting import characteristic
from ....corpus.overview import VALUES, leading_entities, map_points, timeline_among, titles_of
from ....corpus.search.filters import allowed_rows
from ....corpus.search.searcher import search_for
from ....corpus.search.views import CorpusView
from ....engine import Engine
from ....options.clusters import ClusterOptions
from ....options.search import EVERYTHING, SearchFilter, SearchOptions
from ....results import Cluster
from ..answers import open_corpus
from .screens import Screen, Visit, given_text, viewing

_HITS, _FACET_ENTITIES = 10, 10


def search(engine: Engine, visit: Visit, screen: Screen) -> None:
    site, fields = visit.site, screen.fields
    fields["given"] = given = given_text(engine, visit)
    skip, top = visit.page(_HITS)
    explain = bool(site.get("explain")) and not visit.is_download
    options = SearchOptions(top=top, skip=skip, explain=explain, only=_filter(visit))
    if given:
        screen.title = f"Search: {given.name or given.text[:60]}"
    with viewing(engine) as view:
        fields["cluster"] = _cluster_label(view, options.only)
        found = search_for(view, options, given.text if given else None, site.get("id") or None)
        hits, facets = found.hits(), summaries(view, found.is_hit, VALUES)
        fields.update(hits=hits, skip=skip, top=top, facets=facets, timeline=timeline_among(facets))
        if hits.total and not view.snapshot.header.is_outdated:
            (fields["mentioned"],) = characteristic(view, found.is_hit.astype(np.int8) - 1, _FACET_ENTITIES)
    screen.table = hits.table()


def collection(engine: Engine, visit: Visit, screen: Screen) -> None:
    """The clusters are slow to find, so the script fetches them once the rest is shown."""
    only, fields = _filter(visit), screen.fields
    if visit.is_download:
        fields["report"] = report = open_corpus(engine).report(only=only)
        screen.title = report.title
        return
    with viewing(engine) as view:
        allowed = allowed_rows(view, only)
        facets = summaries(view, allowed, VALUES)
        fields.update(
            documents=int(np.count_nonzero(allowed)), facets=facets, timeline=timeline_among(facets)
        )
        fields["cluster"] = _cluster_label(view, only)
        fields["entities"] = {} if view.snapshot.header.is_outdated else leading_entities(view, only)


def clusters(engine: Engine, visit: Visit, screen: Screen) -> None:
    """Those of the whole collection, each with the documents that pass the filters."""
    only = _filter(visit)
    with viewing(engine) as view:
        found = clustering(view, ClusterOptions())
        points = view.kept("map", lambda: map_points(view, found))
        shown = found.clusters
        if only != EVERYTHING:
            passing = set(view.snapshot.ids(_rows(view, only)))
            points = tuple(point for point in points if point.id in passing)
            shown = tuple(each for cluster in shown if (each := _within(cluster, passing)).documents)
        titles = titles_of(view, (name for cluster in shown for name in cluster.typical))
        screen.fields.update(clusters=shown, points=points, titles=titles)


def _within(cluster: Cluster, passing: set[str | int]) -> Cluster:
    documents = tuple(name for name in cluster.documents if name in passing)
    return replace(cluster, documents=documents, typical=documents[: len(cluster.typical)])


def _rows(view: CorpusView, only: SearchFilter) -> Array:
    return np.flatnonzero(allowed_rows(view, only))


def _cluster_label(view: CorpusView, only: SearchFilter) -> str:
    found = () if only.cluster is None else clustering(view, ClusterOptions()).clusters
    return next((each.label for each in found if each.cluster == only.cluster), "")


def _filter(visit: Visit) -> SearchFilter:
    site = visit.site
    return SearchFilter(
        entities=site.all("entity"),
        types=site.all("type"),
        categories=site.all("category"),
        where=site.all("where"),
        cluster=visit.number("cluster", 0) or None,
    )
