"""Gather the overview of a corpus from its clusters, entities, fields and duplicates."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from ..documents.records import Identifier
from ..options.clusters import ClusterOptions
from ..options.occurrences import OccurrenceOptions
from ..options.report import ReportOptions
from ..options.search import SearchFilter
from ..results import FieldSummary, Occurrences
from ..results.flat import FlatRow
from ..results.overview import CLASS_HEADINGS, MapPoint, Overview
from ..results.tables import FieldColumns
from .clusters.clustering import TYPICAL, Clustering, clustering, map_of
from .comparing.duplicates import duplicates as find_duplicates
from .comparing.scoring import Scorer
from .fields.columns import grouped, summaries
from .methods.base import quiet
from .methods.comparing import DUPLICATE_THRESHOLD
from .occurrences.counting import occurrences
from .search.filters import allowed_rows
from .search.titles import title_of
from .search.views import CorpusView

LEADING = 12  # entities under each heading
VALUES = 8  # of each field


def overview(view: CorpusView, options: ReportOptions) -> Overview:
    allowed, found = allowed_rows(view, options.only), _clustering(view, options)
    fields = tuple(summaries(view, allowed, VALUES))
    timeline = timeline_among(fields)
    points = map_points(view, found)
    scorer = Scorer(view.snapshot, view.index, 1, None, quiet, np.flatnonzero(allowed))
    duplicates = find_duplicates(scorer, DUPLICATE_THRESHOLD, exact=False)
    named = [
        *(name for cluster in found.clusters for name in cluster.typical or cluster.documents[:TYPICAL]),
        *(point.id for point in points),
        *(group.id for group in duplicates),
        *(copy.id for group in duplicates for copy in group.duplicates),
    ]
    return Overview(
        title=options.title or view.snapshot.root.absolute().name,
        filters=tuple(_in_words(options.only)),
        documents=int(np.count_nonzero(allowed)),
        clusters=found.clusters,
        map=points,
        entities=leading_entities(view, options.only),
        fields=fields,
        timeline=timeline,
        cluster_timelines=_timelines(view, found, timeline.field, allowed) if timeline else {},
        duplicates=duplicates,
        titles=titles_of(view, named),
    )


def document_rows(view: CorpusView, options: ReportOptions) -> Iterator[FlatRow]:
    """Each document with its cluster and its fields, for the workbook."""
    columns = "id", "title", "cluster", "label"
    column_of = FieldColumns(columns).column_of
    for cluster in _clustering(view, options).clusters:
        for name in cluster.documents:
            record = view.snapshot.record(view.snapshot.row_of(name) or 0)
            title = title_of(record)
            yield dict(zip(columns, (name, title, cluster.cluster, cluster.label), strict=True)) | {
                column_of(key): v for key, v in record.fields.items() if (key.lower(), v) != ("title", title)
            }


def timeline_among(fields: Iterable[FieldSummary]) -> FieldSummary | None:
    dates = (each for each in fields if each.kind == "date" and len(each.values) > 1)
    return max(dates, key=lambda each: each.documents, default=None)


def map_points(view: CorpusView, found: Clustering) -> tuple[MapPoint, ...]:
    rows, places = map_of(found)
    numbers = np.zeros(len(view.inverted.live), np.int64)
    numbers[found.rows] = found.labels
    return tuple(map(MapPoint, view.snapshot.ids(rows), numbers[rows].tolist(), *places.T.tolist()))


def leading_entities(view: CorpusView, only: SearchFilter) -> dict[str, tuple[Occurrences, ...]]:
    """The most characteristic of each class, and then of the rest. Each list has the commonest first."""
    lists: dict[str, tuple[Occurrences, ...]] = {}
    for heading, name in () if only.types else CLASS_HEADINGS.items():
        with suppress(QueryError):  # an index may have other classes, or none
            options = OccurrenceOptions(top=LEADING, only=replace(only, types=(name,)))
            lists[heading] = tuple(occurrences(view, options))
    shown = {each.name for some in lists.values() for each in some}
    classed = set(CLASS_HEADINGS.values()) if lists else set()
    others = (
        each
        for each in occurrences(view, OccurrenceOptions(top=8 * LEADING, only=only))
        if each.name not in shown and classed.isdisjoint(each.types)
    )
    lists["Other names and concepts" if shown else "Names and concepts"] = tuple(others)[:LEADING]
    return {
        heading: tuple(sorted(some, key=lambda each: -each.documents))
        for heading, some in lists.items()
        if some
    }


def titles_of(view: CorpusView, ids: Iterable[Identifier]) -> dict[Identifier, str]:
    rows = {name: view.snapshot.row_of(name) for name in dict.fromkeys(ids)}
    return {name: title_of(view.snapshot.record(row)) for name, row in rows.items() if row}


def _clustering(view: CorpusView, options: ReportOptions) -> Clustering:
    return clustering(view, ClusterOptions(options.count, options.only))


def _timelines(view: CorpusView, found: Clustering, field: str, allowed: Array) -> dict[int, tuple[int, ...]]:
    periods = grouped(view, field, allowed)
    codes = periods.codes.take(found.rows)
    numbers = found.labels[codes.rows()]
    return {
        each.cluster: tuple(
            np.bincount(codes.values[numbers == each.cluster], minlength=len(periods.labels)).tolist()
        )
        for each in found.clusters
    }


def _in_words(only: SearchFilter) -> Iterator[str]:
    yield from only.where
    yield from (f"mentions {name.replace('_', ' ')}" for name in only.entities)
    yield from (f"class {name}" for name in only.types)
    yield from (f"category {name.replace('_', ' ')}" for name in only.categories)
    if only.cluster is not None:
        yield f"cluster {only.cluster}"
    if only.sparql is not None:
        yield f"SPARQL: {only.sparql}"
