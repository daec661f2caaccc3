"""`topics`: conceptual indexing."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from ..documents import Analysed, Failure, Identifier
from ..documents.side_files import read_list
from ..engine import DEFAULT_TOP
from ..results import Topic, Topics, rows
from ..topics import LINK_PROBABILITY
from .documents import Documents, document_options
from .options import index_option, json_option, top_option
from .output import export_each, print_each, print_table, printable, say, styled

_PATHS_SHOWN = 3


@click.command()
@top_option(DEFAULT_TOP)
@click.option("--skip", metavar="N", type=click.IntRange(min=0), default=0, help="Pass over the best N.")
@click.option(
    "--exclude",
    metavar="NAME|FILE",
    multiple=True,
    help="A category to leave out, or a file with one on each line. May be repeated.",
)
@click.option(
    "--levels",
    metavar="K",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="How far below a topic concepts count for it. More gives broader topics.",
)
@click.option(
    "--link-probability",
    metavar="X",
    type=click.FloatRange(0, 1),
    default=LINK_PROBABILITY,
    show_default=True,
    help="Ignore a term if the link probabilities of its occurrences add up to less.",
)
@click.option("--format", "form", type=click.Choice(["json", "turtle", "annif"]), help="[default: tables]")
@click.option("--graph", "with_graph", is_flag=True, help="Print JSON, with each document's whole DAG.")
@document_options
@index_option
@json_option
def topics(
    documents: Documents,
    exclude: tuple[str, ...],
    form: str | None,
    with_graph: bool,
    index: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Suggest topics, concepts and keywords for DOCS, from the graph of categories."""
    if (as_json or with_graph) and form not in (None, "json"):
        raise click.UsageError(
            f"--{'json' if as_json else 'graph'} and --format {form} contradict each other."
        )
    with documents.engine(index) as engine:
        outcomes = documents.through(engine.topics_many, exclude=list(_excluded(exclude)), **settings)
        if form == "turtle":
            export_each(outcomes, lambda name, found: found.to_turtle(str(name)))
        elif form == "annif":
            _export_annif(outcomes)
        else:
            row_of = partial(rows.topics, with_graph=with_graph)
            print_each(outcomes, as_json or with_graph or form == "json", row_of, _show)


def _excluded(values: Iterable[str]) -> Iterator[str]:
    for value in values:
        is_file = os.path.isfile(value)  # noqa: PTH113 (Path raises on a name that is too long)
        yield from read_list(Path(value)) if is_file else [value]


def _export_annif(outcomes: Iterator[Analysed[Topics] | Failure]) -> None:
    """As Annif does, give the documents headings only if there are several."""
    first = list(islice(outcomes, 2))

    def suggestions(name: Identifier, found: Topics) -> str:
        return (f'Suggestions for "{printable(str(name))}"\n' if first[1:] else "") + found.to_annif()

    export_each(chain(first, outcomes), suggestions)


def _show(found: Topics) -> None:
    topics = [(styled(topic.label, "green"), topic.score, _paths(topic)) for topic in found.topics]
    print_table(("topic", "score", "from"), topics, "No topics.")
    concepts = [(c.label, c.score, c.frequency, c.genericity, c.diversity) for c in found.concepts]
    keywords = [(keyword.label, keyword.score, styled(keyword.entity, "green")) for keyword in found.keywords]
    senses = [
        (
            s.text,
            styled(s.entity, "green"),
            s.score,
            styled(", ".join(r.entity for r in s.alternatives), "dim"),
        )
        for s in found.senses
    ]
    for columns, cells in (
        (("concept", "score", "frequency", "genericity", "diversity"), concepts),
        (("keyword", "score", "entity"), keywords),
        (("ambiguous term", "sense", "score", "alternatives"), senses),
    ):
        if cells:
            say()
            print_table(columns, cells)


def _paths(topic: Topic) -> str:
    shown = "; ".join(" > ".join((path.term, *path.labels[1:-1])) for path in topic.paths[:_PATHS_SHOWN])
    more = len(topic.paths) - _PATHS_SHOWN
    return shown + (f"; and {more} more" if more > 0 else "")
