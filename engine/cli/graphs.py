"""`graph` and `similarity`, which share the settings of keyphrase graphs."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import click

from ..bulk.pairs import Compared
from ..documents import Analysed, Failure, read_documents, read_pairs
from ..engine import Engine
from ..keyphrases import METHODS as KEYPHRASE_METHODS
from ..linking import DEFAULT_LINKER, LINKERS, PAPER_LINKER
from ..results import KeyphraseGraph
from ..similarity import (
    CLASS_MATCHES,
    DEFAULT_METHOD,
    EDGE_KINDS,
    METHODS,
    PAGERANK_SOURCES,
    PARTS,
    GraphSettings,
)
from .explain import print_explanation
from .html import graph_page, write_comparison
from .options import Documents, document_options, gathered, index_option, json_option
from .output import Failures, as_fields, print_each, print_json, print_table, say, styled
from .progress import with_progress


@dataclass(frozen=True, slots=True)
class GraphOptions:
    preset: str | None
    linker: str | None
    keyphrases: str | None
    edges: tuple[str, ...] | None
    pagerank: str | None
    class_match: str | None
    background: tuple[str, ...]
    parts: tuple[str, ...] | None

    def settings(self, engine: Engine, documents: Documents | None = None) -> GraphSettings:
        """The preset, with each option that was given laid over it."""
        given: dict[str, Any] = {name: value for name, value in as_fields(self).items() if value is not None}
        preset = GraphSettings.paper() if given.pop("preset", None) else GraphSettings()
        read = documents.read_from if documents else read_documents
        given["background"] = engine.background(read(self.background)) if self.background else None
        return replace(preset, **given)


def _some_of(names: tuple[str, ...], *others: str) -> Callable[..., tuple[str, ...] | None]:
    """Read an option's value as names joined by commas."""

    def read(ctx: click.Context, parameter: click.Parameter, value: str | None) -> tuple[str, ...] | None:
        if value is None:
            return None
        choice = click.Choice([*names, *others], case_sensitive=False)
        chosen = {choice.convert(name.strip(), parameter, ctx) for name in value.split(",")}
        return tuple(name for name in names if name in chosen)

    return read


graph_options = gathered(
    "options",
    GraphOptions,
    click.option("--preset", type=click.Choice(["paper"]), help="Start from the published parameters."),
    click.option(
        "--linker",
        type=click.Choice(LINKERS),
        help=f"[default: {DEFAULT_LINKER}; for graphs, {PAPER_LINKER}]",
    ),
    click.option(
        "--keyphrases",
        metavar="METHOD",
        type=click.Choice(list(KEYPHRASE_METHODS)),
        help="The method of `kbindex keyphrases` that gives the nodes.  [default: wikirank]",
    ),
    click.option(
        "--edges",
        metavar="KINDS",
        callback=_some_of(EDGE_KINDS, "none"),
        help=f"Some of {', '.join(EDGE_KINDS)}, joined by commas; or none.",
    ),
    click.option("--pagerank", type=click.Choice(PAGERANK_SOURCES), help="Whose PageRank weighs the nodes."),
    click.option(
        "--class-match", type=click.Choice(CLASS_MATCHES), help="How phrases match names of classes."
    ),
    click.option(
        "--background",
        metavar="DOCS",
        multiple=True,
        help="Count idf and co-occurrence here. May be repeated.",
    ),
    click.option(
        "--parts",
        metavar="NAMES",
        callback=_some_of(PARTS),
        help=f"Count only some of the default similarity's {', '.join(PARTS)}.",
    ),
)


@click.command()
@click.option(
    "--format", "form", type=click.Choice(["json", "graphml", "turtle", "html"]), help="[default: tables]"
)
@graph_options
@document_options
@index_option
@json_option
def graph(
    documents: Documents, options: GraphOptions, form: str | None, index: str | None, as_json: bool
) -> None:
    """Show the labelled keyphrase graph of each of DOCS."""
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} contradict each other.")
    documents.check_standard_input(*options.background)
    records = documents.read()
    if form in ("graphml", "html"):
        records = iter(first := list(islice(records, 2)))
        if len(first) > 1:
            raise click.UsageError(
                f"{'A GraphML' if form == 'graphml' else 'An HTML'} file holds one graph; "
                "give one document, or use --format turtle."
            )
    with documents.engine(index) as engine:
        settings = options.settings(engine, documents)
        outcomes = engine.graph_many(
            records, settings=settings, workers=documents.workers, scheduler=documents.scheduler
        )
        if form in ("graphml", "turtle", "html"):
            _export(outcomes, form)
        else:
            print_each(outcomes, as_json or form == "json", as_fields, _show_graph)


@click.command()
@click.option("--pairs", metavar="TSV", help="Compare only the ids in this table's columns a and b.")
@click.option(
    "--against", metavar="DOCS", multiple=True, help="Compare each with each of these. May be repeated."
)
@click.option("--method", type=click.Choice(METHODS), help=f"[default: {DEFAULT_METHOD}; kgm with --preset]")
@click.option("--explain", is_flag=True, help="Show what matched, through what, and what each match added.")
@click.option("--html", "page", metavar="FILE", help="Write the explanation of two documents as a web page.")
@graph_options
@document_options
@index_option
@json_option
def similarity(
    documents: Documents,
    options: GraphOptions,
    pairs: str | None,
    against: tuple[str, ...],
    method: str | None,
    explain: bool,
    page: str | None,
    index: str | None,
    as_json: bool,
) -> None:
    """Score how alike each two of DOCS are, from 0 to 1."""
    documents.check_standard_input(*against, *options.background)
    method = method or ("kgm" if options.preset else DEFAULT_METHOD)
    failures = Failures(as_json)
    with documents.engine(index) as engine:
        records, settings = documents.read(), options.settings(engine, documents)
        others = documents.read_from(against) if against else None
        listed = None if pairs is None else read_pairs(pairs)
        outcomes: Iterable[Compared | Failure]
        if page is not None:
            outcomes = [write_comparison(engine, page, records, others, listed, method, settings, explain)]
        else:
            outcomes = engine.similarity_many(
                records,
                against=others,
                pairs=listed,
                method=method,
                settings=settings,
                explain=explain,
                workers=documents.workers,
                scheduler=documents.scheduler,
            )
        compared: Iterable[Compared] = with_progress(failures.without(outcomes), "pairs")
        if as_json:
            for pair in compared:
                print_json({"a": pair.a, "b": pair.b, **as_fields(pair.result)})
        elif explain:
            for pair in compared:
                print_explanation(pair)
        else:
            rows = ((str(pair.a), str(pair.b), pair.result.score) for pair in compared)
            print_table(("a", "b", method), rows, "No pairs.")
    failures.exit_if_any()


def _export(outcomes: Iterable[Analysed[KeyphraseGraph] | Failure], form: str) -> None:
    failures = Failures(as_json=False)
    for document in failures.without(outcomes):
        found = document.result
        if form == "html":
            text = graph_page(str(document.id), found)
        else:
            text = found.to_graphml() if form == "graphml" else found.to_turtle(str(document.id))
        sys.stdout.buffer.write(text.encode())  # each format is UTF-8, whatever the locale
    failures.exit_if_any()


def _show_graph(graph: KeyphraseGraph) -> None:
    nodes = [
        (
            node.text,
            node.weight,
            styled(", ".join(linked.entity for linked in node.entities), "green"),
            ", ".join(node.classes),
        )
        for node in graph.nodes
    ]
    print_table(("keyphrase", "weight", "entities", "classes"), nodes, "No keyphrases.")
    if graph.edges:
        say()
        texts = [node.text for node in graph.nodes]
        edges = [(texts[edge.source], edge.kind, texts[edge.target], edge.weight) for edge in graph.edges]
        print_table(("from", "edge", "to", "weight"), edges)
