"""`entity`, `related` and `sparql`: the queries that read no documents."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from kbindex.errors import QueryError

from ...documents import Failure, read_pairs
from ...engine import Engine
from ...options.entities import EntityOptions, RankingOptions
from ...queries import ENTITY
from ...results import Entity, Part, Relatedness
from ...results.bindings import table_of_answer
from .declared import declared_options, query_command
from .options import index_option, json_option
from .output import Cell, Failures, print_facts, print_json, print_table, say, styled
from .tables import out_option, write_flat, write_results


@query_command(ENTITY)
@out_option
def entity(options: EntityOptions, out: Path | None, index: str | None, as_json: bool) -> None:
    """NAME is a title, a redirect, a Wikidata id, or a DBpedia, Wikipedia or Wikidata URL."""
    with Engine.open(index) as engine:
        found = engine.entity(options.name)
    if out:
        return write_results(out, [found], Entity, as_json)
    if as_json:
        print_json(found)
        return
    facts: list[tuple[str, Cell]] = [
        ("description", found.description or ""),
        ("uri", found.uri),
        ("wikidata", found.wikidata or ""),
        ("inlinks", found.inlinks),
        ("outlinks", found.outlinks),
        ("PageRank", f"{found.pagerank:.3g}"),
        ("page id", str(found.page_id or "")),
        ("types", ", ".join(found.types)),
        ("categories", ", ".join(found.categories)),
    ]
    say(styled(found.entity, "bold cyan"))
    print_facts((name, fact) for name, fact in facts if fact != "")
    if found.facts:
        say()
        print_table(
            ("property", "value"),
            (
                (label, "; ".join(f"{fact.value} {fact.unit or ''}".strip() for fact in values))
                for label, values in found.facts_by_property().items()
            ),
        )


@click.command()
@click.argument("a", required=False)
@click.argument("b", required=False)
@click.option("--pairs", metavar="TSV", help="Score the pairs in this table's columns a and b.")
@declared_options(RankingOptions)
@out_option
@index_option
@json_option
def related(
    a: str | None,
    b: str | None,
    pairs: str | None,
    options: RankingOptions,
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    """Score how related A and B are, or list the nearest to A."""
    if (a is None) == (pairs is None):
        raise click.UsageError("Give two entities, or one, or --pairs TSV.")
    measure, failures = options.measure, Failures(as_json)
    with Engine.open(index) as engine:
        outcomes: Iterable[Relatedness | Failure]
        parts: tuple[Part, ...] = ()
        if a is None:
            outcomes = engine.related_many(read_pairs(str(pairs)), measure=measure)
        elif b is None:
            outcomes = engine.nearest(a, measure=measure, top=options.top)
        else:
            outcomes = [found := engine.related(a, b, measure=measure)]
            parts = found.parts
        if out:
            return write_results(out, outcomes, Relatedness, as_json)
        if as_json:
            for pair in failures.without(outcomes):
                print_json(pair)
        else:
            print_table(
                ("a", "b", measure), ((pair.a, pair.b, pair.score) for pair in failures.without(outcomes))
            )
            if len(parts) > 1:
                say()
                print_table(("part", "contribution"), ((part.name, part.contribution) for part in parts))
    failures.exit_if_any()


@click.command()
@click.argument("query")
@out_option
@index_option
@click.option("--json", "as_json", is_flag=True, help="Print SPARQL results JSON.")
def sparql(query: str, out: Path | None, index: str | None, as_json: bool) -> None:
    """Query facts, the ontology, types, redirects and categories. A QUERY of - is read from standard input.

    The prefixes dbo, dbp, dbr, dbc, dct, geo, owl, rdf, rdfs, skos, wd, wdt and xsd are declared.
    """
    try:
        query = sys.stdin.buffer.read().decode("utf-8-sig") if query == "-" else query
    except UnicodeError as error:
        raise QueryError("the query on standard input is not UTF-8; save it as that") from error
    with Engine.open(index) as engine:
        answer = engine.sparql(query)
    if as_json:
        print_json(answer)
    if out:
        write_flat(out, table_of_answer(answer))
    elif not as_json:
        _show_answer(answer)


def _show_answer(answer: dict[str, Any]) -> None:
    if "boolean" in answer:
        say(str(answer["boolean"]).lower())
    else:
        names = answer["head"]["vars"]
        rows = answer["results"]["bindings"]
        print_table(
            names, ([str(row[name]["value"]) if name in row else "" for name in names] for row in rows)
        )
