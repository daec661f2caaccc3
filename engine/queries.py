"""Each query, once: its name, options, function and result.

The commands, the HTTP routes and the reference pages are derived from `QUERIES`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from kbindex import Index

from . import keyphrases, linking, similarity, subjects, topics
from .corpus.corpus import Corpus
from .documents.pages import with_pages
from .documents.records import Identifier, Record, Result
from .documents.tasks import NAME_STEPS, Task
from .options.base import Options
from .options.clusters import ClusterOptions
from .options.entities import EntityOptions, NearestOptions, RelatedOptions
from .options.fields import FieldOptions
from .options.occurrences import OccurrenceOptions
from .options.search import SearchOptions
from .options.similarity import GraphSettings, SimilarityOptions
from .options.subjects import SubjectOptions
from .options.text import KeyphraseOptions, LinkOptions, TopicOptions
from .relatedness import by_name
from .results import (
    Cluster,
    Entity,
    FieldSummary,
    Hit,
    Keyphrase,
    KeyphraseGraph,
    LookupMention,
    Mention,
    Occurrences,
    Relatedness,
    Similarity,
    Subject,
    Topics,
)
from .results.display import Hits
from .results.json_lines import as_fields
from .text.document import Document

Chosen = TypeVar("Chosen", bound=Options)


@dataclass(frozen=True, kw_only=True)
class Query(Generic[Chosen]):
    """What every query has. One that is of neither kind below has a command and a route of its own."""

    name: str
    summary: str
    options: type[Chosen]
    result: type  # of the answer or, with `key`, of each item in it
    key: str | None = None  # the JSON field that lists the items
    needs_corpus: bool = False
    optional: tuple[str, ...] = ()  # fields of the JSON that only the option of the same name adds

    def row(self, options: Chosen, name: Identifier, found: Any) -> dict[str, Any]:
        """The JSON object for one document, the same on the command line and over HTTP."""
        fields = {self.key: found} if self.key else as_fields(found)
        if isinstance(found, Hits):
            fields = {"total": found.total} | fields
        left_out = [field for field in self.optional if not getattr(options, field)]
        return {"id": name} | {field: value for field, value in fields.items() if field not in left_out}


@dataclass(frozen=True, kw_only=True)
class IndexQuery(Query[Chosen], Generic[Chosen, Result]):
    """A question to the index alone. Its required options are the command's arguments."""

    answer: Callable[[Index, Chosen], Result]


@dataclass(frozen=True, kw_only=True)
class DocumentQuery(Query[Chosen], Generic[Chosen, Result]):
    """An analysis of each document by itself. `task` checks the options against the index."""

    task: Callable[[Index, Chosen], Task[Result]]
    takes_spans: bool = False


@dataclass(frozen=True, kw_only=True)
class CorpusQuery(Query[Chosen]):
    """A question to a stored corpus: `kbindex corpus NAME`, and the method of `Corpus` with that name."""

    needs_corpus: bool = True

    def answer(self, corpus: Corpus, options: Chosen) -> Sequence[Any]:
        found: Sequence[Any] = getattr(corpus, self.name)(**options.keywords())
        return found


def _lookup(document: Document, record: Record) -> tuple[LookupMention, ...]:
    return with_pages(linking.lookup(document), record.pages)


def _lookup_task(index: Index, options: Options) -> Task[tuple[LookupMention, ...]]:
    return Task(_lookup, steps=NAME_STEPS)


def _link(linker: linking.Linker, document: Document, record: Record) -> tuple[Mention, ...]:
    return with_pages(linking.mentions(document, linker(document, record.spans)), record.pages)


def _link_task(index: Index, options: LinkOptions) -> Task[tuple[Mention, ...]]:
    linker = linking.Linker(index, options)
    return Task(partial(_link, linker), linker.needs_words, NAME_STEPS)


def _keyphrases(options: KeyphraseOptions, document: Document, record: Record) -> tuple[Keyphrase, ...]:
    return with_pages(keyphrases.keyphrases(document, **options.keywords()), record.pages)


def keyphrases_task(index: Index | None, options: KeyphraseOptions) -> Task[tuple[Keyphrase, ...]]:
    needs_words = keyphrases.needs_pipeline(index, options.method)
    return Task(partial(_keyphrases, options), needs_words, NAME_STEPS)


def _topics_task(index: Index, options: TopicOptions) -> Task[Topics]:
    settings = topics.TopicSettings.of(index, options)
    return Task.of(partial(topics.topics, settings=settings), settings.as_published, NAME_STEPS)


def _graph_task(index: Index, settings: GraphSettings) -> Task[KeyphraseGraph]:
    needs_words = similarity.needs_words(index, "kgm", settings)
    return Task.of(partial(similarity.describe_graph, settings=settings), needs_words, NAME_STEPS)


ENTITY = IndexQuery(
    name="entity",
    summary="Describe an entity.",
    options=EntityOptions,
    result=Entity,
    answer=by_name.describe,
)
RELATED = IndexQuery(
    name="related",
    summary="Score how related two entities are, or with wpath two classes.",
    options=RelatedOptions,
    result=Relatedness,
    answer=by_name.related,
)
NEAREST = IndexQuery(
    name="nearest",
    summary="List the entities most related to one, the best first.",
    options=NearestOptions,
    result=Relatedness,
    key="results",
    answer=by_name.nearest,
)
LOOKUP = DocumentQuery(
    name="lookup",
    summary="Find the names of entities without using context (Lookup Entity).",
    options=Options,
    result=LookupMention,
    key="mentions",
    task=_lookup_task,
)
LINK = DocumentQuery(
    name="link",
    summary="Link phrases to entities, in context.",
    options=LinkOptions,
    result=Mention,
    key="mentions",
    task=_link_task,
    takes_spans=True,
)
KEYPHRASES = DocumentQuery(
    name="keyphrases",
    summary="List each document's keyphrases, the best first.",
    options=KeyphraseOptions,
    result=Keyphrase,
    key="keyphrases",
    task=keyphrases_task,
)
SUBJECTS = DocumentQuery(
    name="subjects",
    summary="List the entities or concepts that each document is about, the best first.",
    options=SubjectOptions,
    result=Subject,
    key="subjects",
    task=subjects.subjects_task,
)
TOPICS = DocumentQuery(
    name="topics",
    summary="Suggest topics, concepts and keywords from the graph of categories.",
    options=TopicOptions,
    result=Topics,
    optional=("graph",),
    task=_topics_task,
)
GRAPH = DocumentQuery(
    name="graph",
    summary="Give each document's labelled keyphrase graph.",
    options=GraphSettings,
    result=KeyphraseGraph,
    task=_graph_task,
)
SIMILARITY = Query(
    name="similarity",
    summary="Score how alike each two documents are, from 0 to 1.",
    options=SimilarityOptions,
    result=Similarity,
)
SEARCH = Query(
    name="search",
    summary="Find the stored documents nearest to each query.",
    options=SearchOptions,
    result=Hit,
    key="hits",
    needs_corpus=True,
)
FIELDS = CorpusQuery(
    name="fields",
    summary="List the documents' fields, with their commonest values.",
    options=FieldOptions,
    result=FieldSummary,
    key="fields",
)
ENTITIES = CorpusQuery(
    name="entities",
    summary="Count who and what the documents mention.",
    options=OccurrenceOptions,
    result=Occurrences,
    key="entities",
)
CLUSTERS = CorpusQuery(
    name="clusters",
    summary="Group the documents, and name each group.",
    options=ClusterOptions,
    result=Cluster,
    key="clusters",
)

CORPUS_QUERIES: dict[str, CorpusQuery[Any]] = {query.name: query for query in (FIELDS, ENTITIES, CLUSTERS)}
QUERIES: dict[str, Query[Any]] = {
    query.name: query
    for query in (
        ENTITY,
        RELATED,
        NEAREST,
        LOOKUP,
        LINK,
        KEYPHRASES,
        SUBJECTS,
        TOPICS,
        GRAPH,
        SIMILARITY,
        SEARCH,
    )
}
