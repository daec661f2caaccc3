"""The views of the collection: its overview, its clusters, and search."""

from typing import Any

import numpy as np

from kbindex.util.arrays import Array

from ....corpus.fields.columns import summaries
from ....corpus.occurrences.counting import characteristic
from ....corpus.overview import VALUES, leading_entities, timeline_among, titles_of
from ....corpus.search.filters import allowed_rows
from ....corpus.search.searcher import search_for
from ....corpus.search.views import CorpusView
from ....engine import Engine
from ....options.search import EVERYTHING, SearchFilter, SearchOptions
from ..answers import open_corpus
from .clusters import found_clusters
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
        fields.update(filters=site.filters, cluster=_cluster_label(view, visit))
        found = search_for(view, options, given.text if given else None, site.get("id") or None)
        fields.update(hits=(hits := found.hits()), skip=skip, top=top)
        if visit.is_download:
            screen.table = hits.table()
        else:  # kept for the next page of hits, and apart for the list of all documents
            name = "facets" if given or site.filters else "all facets"
            key = site.source(), options.only
            fields.update(view.kept(name, lambda: _facets(view, found.is_hit), key))


def collection(engine: Engine, visit: Visit, screen: Screen) -> None:
    """The clusters may not be ready, so the script fetches their map once the rest is shown."""
    only, fields = _filter(visit), screen.fields
    with viewing(engine) as view:
        fields["cluster"] = _cluster_label(view, visit)
        if not visit.is_download:
            name = "whole overview" if only == EVERYTHING else "narrowed overview"
            fields.update(view.kept(name, lambda: _overview(view, only), only))
            return
        if only == EVERYTHING:
            found_clusters(view, visit.clusters)
    fields["report"] = open_corpus(engine).report(only=only, title=screen.title)


def cluster_map(engine: Engine, visit: Visit, screen: Screen) -> None:
    """The clusters of the whole collection, each with the documents that pass the filters."""
    with viewing(engine) as view:
        found = found_clusters(view, visit.clusters)
        shown, points = found.within(allowed_rows(view, _filter(visit)))
        screen.fields.update(clusters=shown, points=points, cluster=_cluster_label(view, visit))


def clusters(engine: Engine, visit: Visit, screen: Screen) -> None:
    cluster_map(engine, visit, screen)
    typical = (name for cluster in screen.fields["clusters"] for name in cluster.typical)
    with viewing(engine) as view:
        screen.fields["titles"] = titles_of(view, typical)


def _fields(view: CorpusView, allowed: Array) -> dict[str, Any]:
    facets = summaries(view, allowed, VALUES)
    return {"facets": facets, "timeline": timeline_among(facets)}


def _facets(view: CorpusView, is_hit: Array) -> dict[str, Any]:
    can_count = is_hit.any() and not view.snapshot.header.is_outdated
    mentioned = characteristic(view, is_hit.astype(np.int8) - 1, _FACET_ENTITIES)[0] if can_count else []
    return _fields(view, is_hit) | {"mentioned": mentioned}


def _overview(view: CorpusView, only: SearchFilter) -> dict[str, Any]:
    allowed = allowed_rows(view, only)
    entities = {} if view.snapshot.header.is_outdated else leading_entities(view, only)
    return _fields(view, allowed) | {"documents": int(np.count_nonzero(allowed)), "entities": entities}


def _cluster_label(view: CorpusView, visit: Visit) -> str:
    """Ask for this before the filters are applied, or this worker would find the clusters again."""
    number = _filter(visit).cluster
    found = () if number is None else found_clusters(view, visit.clusters).clustering.clusters
    return next((each.label for each in found if each.cluster == number), "")


def _filter(visit: Visit) -> SearchFilter:
    site = visit.site
    return SearchFilter(
        entities=site.all("entity"),
        types=site.all("type"),
        categories=site.all("category"),
        where=site.all("where"),
        cluster=visit.number("cluster", 0) or None,
    )
