"""`topics`: conceptual indexing."""

from functools import partial
from pathlib import Path

from ...options.text import TopicOptions
from ...queries import TOPICS
from ...results import Topic, Topics
from .declared import print_results, query_command
from .documents import Documents
from .exports import export, format_option, is_export
from .output import print_table, say, styled
from .tables import out_option

_PATHS_SHOWN = 3


@query_command(TOPICS)
@format_option
@out_option
def topics(
    documents: Documents,
    options: TopicOptions,
    form: str | None,
    out: Path | None,
    index: str | None,
    as_json: bool,
) -> None:
    exported = is_export(form, json=as_json, graph=options.graph, out=bool(out))
    with documents.engine(index) as engine:
        if not exported:
            return print_results(
                TOPICS, engine, documents, options, as_json or options.graph or bool(form), _show, out=out
            )
        outcomes = documents.through(partial(engine.run_many, TOPICS.task(engine.index, options)))
        export(outcomes, form, Topics.to_turtle, Topics.to_annif)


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
