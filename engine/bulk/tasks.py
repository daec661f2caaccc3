"""What each command does with one document, in a form that can be sent to a worker."""

from functools import partial
from operator import attrgetter
from typing import Any

from .. import linking
from ..documents.pages import with_pages
from ..documents.records import Record
from ..keyphrases import keyphrases
from ..keyphrases.phrases import Phrase, find_phrases
from ..keyphrases.tfidf import word_count
from ..results import Keyphrase, KeyphraseGraph, LookupMention, Mention, Topics
from ..similarity import GraphSettings, describe_graph, measure, needs_words
from ..text.document import Document, match_together
from ..topics import TopicSettings, topics
from .analysis import Task, for_each

NAME_STEPS = for_each(attrgetter("tokens")), match_together


def lookup_task() -> Task[tuple[LookupMention, ...]]:
    return Task(_lookup, steps=NAME_STEPS)


def link_task(
    linker: str, threshold: float | None, types: linking.TypeFilter | None = None
) -> Task[tuple[Mention, ...]]:
    return Task(partial(_link, linker, threshold, types), linker in linking.TAGGING_LINKERS, NAME_STEPS)


def keyphrases_task(method: str, top: int, linker: str | None) -> Task[tuple[Keyphrase, ...]]:
    links_first = for_each(partial(linking.link, linker=linking.DEFAULT_LINKER))
    steps = (match_together, links_first) if method == "salience" else (match_together,)
    return Task(partial(_keyphrases, method, top, linker), steps=steps)


def phrases_task() -> Task[tuple[list[Phrase], int, tuple[int, ...]]]:
    return Task(_phrases)


def topics_task(settings: TopicSettings) -> Task[Topics]:
    return Task(partial(_topics, settings), steps=(match_together,))


def graph_task(settings: GraphSettings) -> Task[KeyphraseGraph]:
    return Task(partial(_graph, settings))


def prepare_task(method: str, settings: GraphSettings) -> Task[Any]:
    return Task(partial(_prepare, method, settings), needs_words=needs_words(method, settings))


def _lookup(document: Document, record: Record) -> tuple[LookupMention, ...]:
    return with_pages(linking.lookup(document), record.pages)


def _link(
    linker: str, threshold: float | None, types: linking.TypeFilter | None, document: Document, record: Record
) -> tuple[Mention, ...]:
    links = linking.link(document, linker, record.spans, threshold, types)
    return with_pages(linking.mentions(document, links), record.pages)


def _keyphrases(
    method: str, top: int, linker: str | None, document: Document, record: Record
) -> tuple[Keyphrase, ...]:
    return with_pages(keyphrases(document, method, top, linker), record.pages)


def _phrases(document: Document, record: Record) -> tuple[list[Phrase], int, tuple[int, ...]]:
    return find_phrases(document.words), word_count(document.words), record.pages


def _topics(settings: TopicSettings, document: Document, record: Record) -> Topics:
    return topics(document, settings)


def _graph(settings: GraphSettings, document: Document, record: Record) -> KeyphraseGraph:
    return describe_graph(document, settings)


def _prepare(method: str, settings: GraphSettings, document: Document, record: Record) -> Any:
    return measure(document.index, method, settings).prepare(document)
