"""The Oxigraph store: ontology, types, redirects, disambiguations, categories, Wikidata ids and facts."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import polars as pl
from pyoxigraph import Literal, Store

from ..names.titles import CONCEPT_MARK, ESCAPED_IN_IRIS, ONTOLOGY, category_prefix, escape, resource_prefix
from ..readers.dbpedia.ntriples import map_where
from ..readers.rdf import OWL, RDF_TYPE, RDFS, SKOS
from ..readers.records import GEO, POINT, XSD, RecordKind
from ..readers.wikidata.statements import DIRECT
from ..store.columns import Columns
from ..store.facts import LITERAL, WIKIDATA
from ..store.graph import load_triples, write_graph
from ..store.hierarchy import THING
from ..store.index import GRAPH
from ..util.arrays import Array
from .stage import BuildState, Output, Report

_COORDINATES = f"<{DIRECT}P625>"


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
    pages = np.flatnonzero(state.page_array("is-entity"))

    def iris_of(entities: Array) -> pl.Series:
        return _iris(resource, titles.gather(pages[entities]))

    facts, classes = state.outputs["facts"].columns(), state.outputs["classes"].columns()
    mapped = _mapped_types(classes, iris_of, size) if state.rows(RecordKind.ITEM_TYPES) else ()
    for lines in chain(_same_as(facts, iris_of, size), _facts(facts, iris_of, size), mapped):
        state.check()
        yield lines


def _mapped_types(columns: Columns, iris_of: Callable[[Array], pl.Series], size: int) -> Iterator[pl.Series]:
    """The classes that Wikidata's stand for, and their hierarchy, which no input need state."""
    names = pl.Series(list(columns.strings("classes")))
    classes = (f"<{ONTOLOGY}" + names + ">").set(names == THING, f"<{OWL}Thing>")
    for column, subjects, predicate in (
        ("classes-parents", classes.gather, f"{RDFS}subClassOf"),
        ("entity-classes", iris_of, RDF_TYPE),
    ):
        for rows, owners in _chunks(columns, column, size):
            yield subjects(owners) + f" <{predicate}> " + classes.gather(columns[column][rows]) + " ."


def _chunks(columns: Columns, name: str, size: int) -> Iterator[tuple[slice, Array]]:
    """Slices of a ragged column's values, with the row that each value belongs to."""
    total = len(columns[name])
    for start in range(0, total, size):
        places = np.arange(start, min(start + size, total))
        yield slice(start, start + size), columns[f"{name}-offsets"].searchsorted(places, "right") - 1


def _same_as(columns: Columns, iris_of: Callable[[Array], pl.Series], size: int) -> Iterator[pl.Series]:
    for start in range(0, len(columns["wikidata-items"]) if "wikidata" in columns else 0, size):
        items = pl.Series(columns["wikidata-items"][start : start + size]).cast(pl.String)
        subjects = iris_of(columns["wikidata-entities"][start : start + size])
        yield subjects + f" <{OWL}sameAs> <{WIKIDATA}Q" + items + "> ."


def _facts(columns: Columns, iris_of: Callable[[Array], pl.Series], size: int) -> Iterator[pl.Series]:
    if "facts" not in columns:
        return
    terms = "<" + pl.Series(list(columns.strings("fact-terms"))) + ">"
    # As in Wikidata's own RDF, a quantity is a plain number, which a query can compare.
    datatypes = terms.set(terms.str.starts_with(f"<{WIKIDATA}"), f"<{XSD}decimal>")
    labelled = zip(terms, columns.strings("fact-labels"), strict=True)
    yield pl.Series(
        [f"{term} <{RDFS}label> {Literal(text)} ." for term, text in labelled if text], dtype=pl.String
    )
    for chunk, owners in _chunks(columns, "facts", size):
        objects = columns["fact-objects"][chunk]
        facts = pl.DataFrame({"subject": iris_of(owners), "property": terms.gather(columns["facts"][chunk])})
        is_literal = objects >= LITERAL
        rows = objects[is_literal] - LITERAL
        literals = facts.filter(is_literal).with_columns(
            value=pl.Series(columns.strings("fact-values").take(rows), dtype=pl.String),
            datatype=datatypes.gather(columns["fact-datatypes"][rows]),
        )
        yield _lines(
            facts.filter(~is_literal),
            "{} {} {} .",
            "subject",
            "property",
            iris_of(objects[~is_literal]),
        )
        yield _lines(literals, '{} {} "{}"^^{} .', "subject", "property", "value", "datatype")
        # SPARQL cannot compare the parts of a point, so a place gets DBpedia's two properties as well.
        places = literals.filter(property=_COORDINATES, datatype=f"<{POINT}>")
        for name, part in (("long", r"\((\S+) "), ("lat", r" (\S+)\)")):
            line = f'{{}} <{GEO}{name}> "{{}}"^^<{XSD}float> .'
            yield _lines(places, line, "subject", places["value"].str.extract(part))


def _lines(frame: pl.DataFrame, form: str, *parts: str | pl.Series) -> pl.Series:
    columns = (pl.col(part) if isinstance(part, str) else pl.lit(part) for part in parts)
    return frame.select(pl.format(form, *columns)).to_series().drop_nulls()
