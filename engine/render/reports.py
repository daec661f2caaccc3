"""The overview of a corpus as one file: a web page, or a workbook."""

from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from kbindex.errors import QueryError

from ..results.flat import FlatRow, FlatTable
from ..results.overview import Overview, plain_name
from . import tables
from .drafts import check_place, replacing
from .workbooks import workbook

_MOST_SERIES = 255  # in one of Excel's charts
_SHAPES = "circle", "square", "triangle", "diamond"  # for when the colours come round again


def check_report_file(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise QueryError(f"{path}: not a name for a report; end it with .html or .xlsx")
    check_place(path)


def report_page(found: Overview) -> str:
    from .html import document

    return document(found.title, "overview", found)


def write_report(path: Path, found: Overview, documents: Callable[[], Iterable[FlatRow]]) -> None:
    """Only a workbook lists all `documents`."""
    with replacing([path]) as (draft,):
        if path.suffix.lower() != ".xlsx":
            draft.write_text(report_page(found), "utf-8")
            return
        with workbook(draft) as book:
            for name, table in _sheets(found, documents()).items():
                tables.add_sheet(book, name, table, draft.with_name("rows"))
            _add_charts(book, found)


def _sheets(found: Overview, documents: Iterable[FlatRow]) -> dict[str, FlatTable]:
    def table(columns: str, rows: Iterable[tuple[Any, ...]]) -> FlatTable:
        names = columns.split(", ")
        return FlatTable((dict(zip(names, row, strict=True)) for row in rows), dict.fromkeys(names, object))

    def spaced(entities: Iterable[str]) -> list[str]:
        return [title.replace("_", " ") for title in entities]

    titles, periods = found.titles, found.timeline.values if found.timeline else ()
    facts = [
        ("title", found.title),
        *(("filter", words) for words in found.filters),
        ("documents", found.documents),
        ("clusters", sum(each.cluster > 0 for each in found.clusters)),
        ("duplicates", sum(len(group.duplicates) for group in found.duplicates)),
    ]
    clusters = (
        (
            c.cluster,
            c.label,
            len(c.documents),
            c.keyphrases,
            spaced(c.entities),
            [titles[i] for i in c.typical],
        )
        for c in found.clusters
    )
    entities = (
        (heading, plain_name(e), e.documents, e.mentions, e.variants, e.uri)
        for heading, some in found.entities.items()
        for e in some
    )
    copies = (
        (number, copy.id, titles[copy.id], copy.like, copy.score)
        for number, group in enumerate(found.duplicates, 1)
        for copy in group.duplicates
    )
    values = ((f.field, v.value, v.documents) for f in found.fields for v in f.values if f.kind != "date")
    points = ((p.cluster, p.x, p.y, p.id) for p in sorted(found.map, key=lambda point: point.cluster))
    return {
        "Summary": table("fact, value", facts),
        "Clusters": table("cluster, label, documents, keyphrases, entities, typical documents", clusters),
        "Documents": FlatTable(documents, {"id": object, "title": str, "cluster": int, "label": str}),
        "Entities": table("kind, name, documents, mentions, written as, uri", entities),
        "Timeline": table("period, documents", ((each.value, each.documents) for each in periods)),
        "Fields": table("field, value, documents", values),
        "Duplicates": table("group, id, title, is like, similarity", copies),
        "Map": table("cluster, x, y, id", points),
    }


def _add_charts(book: Any, found: Overview) -> None:
    """The map and the timeline, on the first sheet."""
    from .html.charts import HUES, OUTLIER_HUE

    summary = book.get_worksheet_by_name("Summary")
    lines = {each.cluster: line for line, each in enumerate(found.clusters, 1)}
    if found.map:
        chart, first = book.add_chart({"type": "scatter"}), 1
        sizes = [(n, len(list(own))) for n, own in groupby(sorted(point.cluster for point in found.map))]
        for number, size in sizes[:_MOST_SERIES]:
            xs, ys = (["Map", first, column, first + size - 1, column] for column in (1, 2))
            paint = {"color": HUES[(number - 1) % len(HUES)] if number > 0 else OUTLIER_HUE}
            shape = _SHAPES[max(number - 1, 0) // len(HUES) % len(_SHAPES)]
            name, marker = (
                ["Clusters", lines[number], 1],
                {"type": shape, "size": 5, "fill": paint, "border": paint},
            )
            chart.add_series({"name": name, "categories": xs, "values": ys, "marker": marker})
            first += size
        hidden = {"visible": False, "major_gridlines": {"visible": False}, "min": 0, "max": 1}
        chart.set_x_axis(hidden)
        chart.set_y_axis(hidden | {"reverse": True})  # as on the page
        chart.set_title({"name": "Map of the clusters"})
        chart.set_size({"width": 900, "height": 560})
        summary.insert_chart("D2", chart)
    if found.timeline:
        chart, last = book.add_chart({"type": "column"}), len(found.timeline.values)
        periods, counts = (["Timeline", 1, column, last, column] for column in (0, 1))
        chart.add_series({"categories": periods, "values": counts, "gap": 20, "fill": {"color": HUES[0]}})
        chart.set_title({"name": "Documents over time"})
        chart.set_legend({"none": True})
        chart.set_size({"width": 900, "height": 280})
        summary.insert_chart("D32", chart)
