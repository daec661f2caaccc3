"""`topics`: conceptual indexing."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from kbindex.errors import QueryError

from ..documents import Analysed, Failure
from ..engine import DEFAULT_TOP
from ..results import Topic, Topics
from ..topics import LINK_PROBABILITY
from .options import Documents, document_options, index_option, json_option
from .output import Failures, as_fields, print_each, print_table, printable, say, styled

_PATHS_SHOWN = 3


@click.command()
@click.option("--top", metavar="N", type=click.IntRange(min=1), default=DEFAULT_TOP, show_default=True)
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

    def json_fields(found: Topics) -> dict[str, Any]:
        return {name: value for name, value in as_fields(found).items() if with_graph or name != "graph"}

    with documents.engine(index) as engine:
        outcomes = engine.topics_many(
            documents.read(),
            exclude=_excluded(exclude),
            workers=documents.workers,
            scheduler=documents.scheduler,
            **settings,
        )
        if form in ("turtle", "annif"):
            _export(outcomes, form)
        else:
            print_each(outcomes, as_json or with_graph or form == "json", json_fields, _show)


def _excluded(values: Iterable[str]) -> Iterator[str]:
    for value in values:
        if not os.path.isfile(value):  # noqa: PTH113, as Path raises on a name that is too long
            yield value
            continue
        try:
            yield from filter(str.strip, Path(value).read_text("utf-8-sig").splitlines())
        except UnicodeError as error:
            raise QueryError(f"{value}: not UTF-8 text; save it as UTF-8, one category a line") from error


def _export(outcomes: Iterator[Analysed[Topics] | Failure], form: str) -> None:
    failures, first = Failures(as_json=False), list(islice(outcomes, 2))
    for document in failures.without(chain(first, outcomes)):
        if form == "turtle":
            text = document.result.to_turtle(str(document.id))
        else:
            heading = f'Suggestions for "{printable(str(document.id))}"\n' if len(first) > 1 else ""
            text = heading + document.result.to_annif()
        sys.stdout.buffer.write(text.encode())
    failures.exit_if_any()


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
    for columns, rows in (
        (("concept", "score", "frequency", "genericity", "diversity"), concepts),
        (("keyword", "score", "entity"), keywords),
        (("ambiguous term", "sense", "score", "alternatives"), senses),
    ):
        if rows:
            say()
            print_table(columns, rows)


def _paths(topic: Topic) -> str:
    shown = "; ".join(" > ".join((path.term, *path.labels[1:-1])) for path in topic.paths[:_PATHS_SHOWN])
    more = len(topic.paths) - _PATHS_SHOWN
    return shown + (f"; and {more} more" if more > 0 else "")
