"""What the API's routes have a worker do. Each answer is encoded there, to keep the server's loop free."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from kbindex.errors import DocumentError, QueryError

from ...corpus.corpus import Corpus
from ...documents.records import Analysed, Failure, Identifier, Record
from ...engine import Engine
from ...options.base import Options
from ...options.entities import MeasureOptions
from ...options.report import ReportOptions
from ...options.search import SearchOptions
from ...options.similarity import SimilarityOptions
from ...queries import CORPUS_QUERIES, QUERIES, SEARCH, DocumentQuery, IndexQuery
from ...results.json_lines import json_line
from ...similarity.pairs import Compared
from .following import Indexes
from .settings import MAX_ANSWER, MAX_PAIRS, NO_CORPUS, RefusedError

Documents = Sequence[Record | Failure]
Rows = Iterator[dict[str, Any] | Failure]
Answer = Callable[[Engine, Documents, Any], Rows]  # the last argument is the query's options

ROW_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
)
TRIPLE_TYPES = ("text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json")


class ServedEngine(Engine):
    """An engine with the server's corpus, which may still belong to an earlier index."""

    def __init__(self, indexes: Indexes, corpus: str | None) -> None:
        super().__init__(indexes.main)
        # Kept, as it holds the inverted index open between searches.
        self.served_corpus = None if corpus is None else Corpus(corpus, indexes.of_corpus)


def open_corpus(engine: Engine) -> Corpus:
    if not isinstance(engine, ServedEngine) or engine.served_corpus is None:
        raise QueryError(NO_CORPUS)
    return engine.served_corpus


def info(engine: Engine) -> str:
    return json_line(engine.info().row())


def from_index(engine: Engine, name: str, options: Options) -> str:
    query = QUERIES[name]
    assert isinstance(query, IndexQuery)
    found = query.answer(engine.index, options)
    return json_line({query.key: found} if query.key else found)


def related_batch(engine: Engine, pairs: list[tuple[str, str]], options: MeasureOptions) -> str:
    return json_line({"results": list(engine.related_many(pairs, **options.keywords()))})


def sparql(engine: Engine, text: str, row_type: str, triple_type: str) -> tuple[str, bytes]:
    from kbindex.store.sparql import serialised

    return serialised(engine.index, text, row_type, triple_type, MAX_ANSWER)


def one(engine: Engine, answer: Answer, documents: Documents, options: Options) -> str:
    row = next(answer(engine, documents, options))
    if isinstance(row, Failure):
        raise DocumentError(row.error)
    return json_line(row)


def batch(engine: Engine, answer: Answer, documents: Documents, options: Options) -> str:
    return json_line({"results": list(answer(engine, documents, options))})


def each_document(name: str, engine: Engine, documents: Documents, options: Options) -> Rows:
    query = QUERIES[name]
    assert isinstance(query, DocumentQuery)
    return _rows(engine.run_many(query.task(engine.index, options), documents), partial(query.row, options))


def search(engine: Engine, documents: Documents, options: SearchOptions) -> Rows:
    return _rows(
        open_corpus(engine).search_many(documents, **options.keywords()), partial(SEARCH.row, options)
    )


def search_by_id(engine: Engine, name: Identifier, options: SearchOptions) -> str:
    hits = open_corpus(engine).search_by_id(name, **options.for_stored())
    return json_line(SEARCH.row(options, name, hits))


def search_by_filter(engine: Engine, name: Identifier, options: SearchOptions) -> str:
    return json_line(SEARCH.row(options, name, open_corpus(engine).search(**options.keywords())))


def from_corpus(engine: Engine, name: str, options: Options) -> str:
    query = CORPUS_QUERIES[name]
    return json_line({query.key: query.answer(open_corpus(engine), options)})


def corpus_info(engine: Engine) -> str:
    return json_line(open_corpus(engine).info())


def stored_text(engine: Engine, name: str) -> str:
    (record,) = open_corpus(engine).show_many([name])
    if isinstance(record, Failure):
        raise RefusedError(404, f"{name!r} is not in the corpus; a search gives the ids of its hits")
    return json_line({"id": record.id, "text": record.text, "pages": record.pages, "fields": record.fields})


def duplicates(engine: Engine, threshold: float, exact: bool) -> str:
    return json_line({"groups": open_corpus(engine).duplicates(threshold=threshold, exact=exact)})


def report(engine: Engine, options: ReportOptions) -> str:
    from ...render.reports import report_page

    return report_page(open_corpus(engine).report(**options.keywords()))


def similarity(
    engine: Engine,
    documents: Documents,
    options: SimilarityOptions,
    against: Documents | None = None,
    pairs: list[tuple[Identifier, Identifier]] | None = None,
) -> Rows:
    count = len(documents) * (len(documents) - 1) // 2 if against is None else len(documents) * len(against)
    if pairs is None and count > MAX_PAIRS:
        raise QueryError(f"these documents make {count:,} pairs; ask for at most {MAX_PAIRS:,} at a time")
    for pair in engine.similarity_many(documents, against=against, pairs=pairs, **options.keywords()):
        yield pair.row() if isinstance(pair, Compared) else pair


def _rows(
    outcomes: Iterable[Analysed[Any] | Failure], row_of: Callable[[Identifier, Any], dict[str, Any]]
) -> Rows:
    for outcome in outcomes:
        yield outcome if isinstance(outcome, Failure) else row_of(outcome.id, outcome.result)
