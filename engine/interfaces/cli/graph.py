"""`graph`: the labelled keyphrase graph of each document."""

from functools import partial
from itertools import islice
from pathlib import Path

import click

from ...documents import Identifier
from ...options.similarity import GraphSettings
from ...queries import GRAPH
from ...results import KeyphraseGraph
from .declared import query_command
from .documents import Documents, background_option, with_background
from .exports import is_export
from .output import export_each, print_each, print_table, say, styled
from .tables import out_option, write_documents


@query_command(GRAPH)
@click.option(
    "--format", "form", type=click.Choice(["json", "graphml", "turtle", "html"]), help="[default: tables]"
)
@background_option
@out_option
def graph(
    documents: Documents,
    options: GraphSettings,
    form: str | None,
    background: tuple[str, ...],
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    exported = is_export(form, json=as_json, out=bool(out))
    documents.check_standard_input(*background)
    with documents.engine(index) as engine:
        settings = with_background(options, engine, background, documents)
        if form in ("graphml", "html"):
            records = list(islice(documents.read(), 2))
            if len(records) > 1:
                raise click.UsageError(
                    f"{'A GraphML' if form == 'graphml' else 'An HTML'} file holds one graph; "
                    "give one document, or use --format turtle."
                )
            outcomes = engine.graph_many(records, settings=settings, **documents.where)
        else:
            outcomes = documents.through(engine.graph_many, settings=settings)
        as_json, row_of = as_json or form == "json", partial(GRAPH.row, options)
        if exported:
            export_each(outcomes, partial(_exported, form))
        elif out:
            write_documents(out, outcomes, KeyphraseGraph, as_json, row_of)
        else:
            print_each(outcomes, as_json, row_of, _show)


def _exported(form: str | None, name: Identifier, found: KeyphraseGraph) -> str:
    if form == "html":
        from ...render.html import document  # which loads Jinja

        return document(f"Keyphrase graph of {name}", "graph", found)
    return found.to_graphml() if form == "graphml" else found.to_turtle(str(name))


def _show(graph: KeyphraseGraph) -> None:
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
