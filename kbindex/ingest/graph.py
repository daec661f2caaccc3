"""The Oxigraph store: ontology, instance types, redirects, disambiguations and the category graph."""

from collections.abc import Iterator

import polars as pl
from pyoxigraph import Store

from ..names.titles import CONCEPT_MARK, ESCAPED_IN_IRIS, ONTOLOGY, category_prefix, escape, resource_prefix
from ..readers.dbpedia.ntriples import map_where
from ..readers.rdf import RDF_TYPE, SKOS
from ..readers.records import RecordKind
from ..store.graph import load_triples, write_graph
from ..store.index import GRAPH
from .stage import BuildState, Output, Report


def index_graph(state: BuildState, output: Output) -> Report:
    write_graph(output.index / GRAPH, lambda store: _fill(store, state))
    return Report()


def _fill(store: Store, state: BuildState) -> None:
    most = min(state.budget.rows(2000), 1 << 20)
    waiting = pl.Series("line", dtype=pl.String)
    for lines in _statements(state, most):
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


def _statements(state: BuildState, size: int) -> Iterator[pl.Series]:
    titles = state.page_titles()
    resource, category = resource_prefix(state.language), category_prefix(state.language)

    def existing(kind: RecordKind, *columns: str) -> Iterator[pl.DataFrame]:
        for frame in state.frames(kind, size):
            frame = frame.filter(pl.col(column) < titles.len() for column in columns)
            yield frame.with_columns(_iris(resource, titles.gather(frame[c])).alias(c) for c in columns)

    for frame in state.frames(RecordKind.TRIPLES, size):
        yield frame["line"]
    for frame in existing(RecordKind.TYPES, "page"):
        yield frame["page"] + f" <{RDF_TYPE}> <{ONTOLOGY}" + frame["class"] + "> ."
    for kind, predicate in (
        (RecordKind.REDIRECTS, "wikiPageRedirects"),
        (RecordKind.DISAMBIGUATIONS, "wikiPageDisambiguates"),
    ):
        for frame in existing(kind, "page", "target"):
            yield frame["page"] + f" <{ONTOLOGY}{predicate}> " + frame["target"] + " ."
    for frame in state.frames(RecordKind.BROADER, size):
        yield (
            _iris(category, frame["category"])
            + f" <{SKOS}broader> "
            + _iris(category, frame["parent"])
            + " ."
        )
