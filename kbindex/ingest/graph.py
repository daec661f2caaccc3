"""The Oxigraph store: ontology, instance types, redirects, disambiguations and the category graph."""

from collections.abc import Iterator

import polars as pl
from pyoxigraph import Store

from ..names.titles import CONCEPT_MARK, ESCAPED_IN_IRIS, ONTOLOGY, category_prefix, escape, resource_prefix
from ..readers.dbpedia.ntriples import map_where
from ..readers.rdf import RDF_TYPE, SKOS
from ..readers.records import Kind
from ..store.graph import load_triples, write_graph
from ..store.index import GRAPH
from .stage import Job, Output, Report


def index_graph(job: Job, output: Output) -> Report:
    write_graph(output.index / GRAPH, lambda store: _fill(store, job))
    return Report()


def _fill(store: Store, job: Job) -> None:
    most = min(job.budget.rows(2000), 1 << 20)
    waiting = pl.Series("line", dtype=pl.String)
    for lines in _statements(job, most):
        if waiting.len() + lines.len() > most:
            _load(store, waiting)
            waiting = waiting.clear()
        waiting.append(lines)
    _load(store, waiting)


def _load(store: Store, lines: pl.Series) -> None:
    load_triples(store, lines.str.join("\n").item().encode())


def _iris(prefix: str, titles: pl.Series) -> pl.Series:
    iris = f"<{prefix}" + map_where(titles, ESCAPED_IN_IRIS, escape) + ">"
    return titles.zip_with(titles.str.starts_with(CONCEPT_MARK), iris)


def _statements(job: Job, size: int) -> Iterator[pl.Series]:
    titles = job.page_titles()
    resource, category = resource_prefix(job.language), category_prefix(job.language)

    def existing(kind: Kind, *columns: str) -> Iterator[pl.DataFrame]:
        for frame in job.frames(kind, size):
            frame = frame.filter(pl.col(column) < titles.len() for column in columns)
            yield frame.with_columns(_iris(resource, titles.gather(frame[c])).alias(c) for c in columns)

    for frame in job.frames(Kind.TRIPLES, size):
        yield frame["line"]
    for frame in existing(Kind.TYPES, "page"):
        yield frame["page"] + f" <{RDF_TYPE}> <{ONTOLOGY}" + frame["class"] + "> ."
    for kind, predicate in (
        (Kind.REDIRECTS, "wikiPageRedirects"),
        (Kind.DISAMBIGUATIONS, "wikiPageDisambiguates"),
    ):
        for frame in existing(kind, "page", "target"):
            yield frame["page"] + f" <{ONTOLOGY}{predicate}> " + frame["target"] + " ."
    for frame in job.frames(Kind.BROADER, size):
        yield (
            _iris(category, frame["category"])
            + f" <{SKOS}broader> "
            + _iris(category, frame["parent"])
            + " ."
        )
