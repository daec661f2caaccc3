"""`topics`: conceptual indexing."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import click

from ...documents import Analysed, Failure, Identifier
from ...options.text import TopicOptions
from ...queries import TOPICS
from ...results import Topic, Topics
from .declared import print_results, query_command
from .documents import Documents
from .output import export_each, print_table, printable, say, styled

_PATHS_SHOWN = 3


@query_command(TOPICS)
@click.option("--format", "form", type=click.Choice(["json", "turtle", "annif"]), help="[default: tables]")
def topics(
    documents: Documents, options: TopicOptions, form: str | None, index: str | None, as_json: bool
) -> None:
    if (as_json or options.graph) and form not in (None, "json"):
        raise click.UsageError(
            f"--{'json' if as_json else 'graph'} and --format {form} contradict each other."
        )
    with documents.engine(index) as engine:
        if form in (None, "json"):
            return print_results(
                TOPICS, engine, documents, options, as_json or options.graph or bool(form), _show
            )
        outcomes = documents.through(partial(engine.run_many, TOPICS.task(engine.index, options)))
        if form == "turtle":
            export_each(outcomes, lambda name, found: found.to_turtle(str(name)))
        else:
            _export_annif(outcomes)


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
