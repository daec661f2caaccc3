"""What the API's routes have a worker do. Each answer is encoded there, to keep the server's loop free."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from kbindex.errors import DocumentError, QueryError

from ..bulk.pairs import Compared
from ..corpus.corpus import Corpus
from ..documents.records import Analysed, Failure, Identifier, Record
from ..engine import Engine
from ..results import rows
from ..results.json_lines import json_line
from .following import Indexes
from .settings import MAX_ANSWER, MAX_PAIRS, NO_CORPUS

Options = dict[str, Any]
Documents = Sequence[Record | Failure]
Rows = Iterator[rows.Row | Failure]
Command = Callable[..., Rows]  # takes an engine, documents and options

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
    return json_line(rows.info(engine.info()))


def entity(engine: Engine, name: str) -> str:
    return json_line(engine.entity(name))


def related(engine: Engine, a: str, b: str, measure: str) -> str:
    return json_line(engine.related(a, b, measure=measure))


def nearest(engine: Engine, a: str, measure: str, top: int) -> str:
    return json_line({"results": engine.nearest(a, measure=measure, top=top)})


def related_batch(engine: Engine, pairs: list[tuple[str, str]], measure: str) -> str:
    return json_line({"results": list(engine.related_many(pairs, measure=measure))})


def sparql(engine: Engine, text: str, row_type: str, triple_type: str) -> tuple[str, bytes]:
    from kbindex.store.sparql import serialised

    return serialised(engine.index, text, row_type, triple_type, MAX_ANSWER)


def one(engine: Engine, command: Command, documents: Documents, options: Options) -> str:
    row = next(command(engine, documents, **options))
    if isinstance(row, Failure):
        raise DocumentError(row.error)
    return json_line(row)


def batch(engine: Engine, command: Command, documents: Documents, options: Options) -> str:
    return json_line({"results": list(command(engine, documents, **options))})


def lookup(engine: Engine, documents: Documents) -> Rows:
    return _rows(engine.lookup_many(documents), rows.mentions)


def link(engine: Engine, documents: Documents, **options: Any) -> Rows:
    return _rows(engine.link_many(documents, **options), rows.mentions)


def keyphrases(engine: Engine, documents: Documents, **options: Any) -> Rows:
    return _rows(engine.keyphrases_many(documents, **options), rows.keyphrases)


def topics(engine: Engine, documents: Documents, graph: bool, **options: Any) -> Rows:
    return _rows(engine.topics_many(documents, **options), partial(rows.topics, with_graph=graph))


def graph(engine: Engine, documents: Documents, **options: Any) -> Rows:
    return _rows(engine.graph_many(documents, **options), rows.graph)


def search(engine: Engine, documents: Documents, **options: Any) -> Rows:
    return _rows(open_corpus(engine).search_many(documents, **options), rows.hits)


def search_by_id(engine: Engine, name: Identifier, options: Options) -> str:
    return json_line(rows.hits(name, open_corpus(engine).search_by_id(name, **options)))


def similarity(engine: Engine, documents: Documents, **options: Any) -> Rows:
    count, against = len(documents), options.get("against")
    pairs = count * (count - 1) // 2 if against is None else count * len(against)
    if options.get("pairs") is None and pairs > MAX_PAIRS:
        raise QueryError(f"these documents make {pairs:,} pairs; ask for at most {MAX_PAIRS:,} at a time")
    for pair in engine.similarity_many(documents, **options):
        yield rows.similarity(pair.a, pair.b, pair.result) if isinstance(pair, Compared) else pair


def _rows(outcomes: Iterable[Analysed[Any] | Failure], row_of: rows.RowOf) -> Rows:
    for outcome in outcomes:
        yield outcome if isinstance(outcome, Failure) else row_of(outcome.id, outcome.result)
