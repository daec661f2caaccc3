"""Read-only SPARQL on an index's Oxigraph store, with no way out to the network."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from io import BytesIO
from itertools import islice
from typing import Any, TypeVar

from pyoxigraph import (
    BlankNode,
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
)

from ..errors import QueryError, StoreError
from ..names.titles import ONTOLOGY, category_prefix, resource_prefix
from ..util.locks import fork_safe_lock
from .facts import WIKIDATA
from .index import GRAPH, Index
from .sparql_checks import check_size, check_syntax

Answer = QuerySolutions | QueryBoolean | QueryTriples
Result = TypeVar("Result")

MAX_ROWS = 1_000_000

_STACK_BYTES = 250 << 20  # address space only; ample for any query that `check_size` lets through
_starting = fork_safe_lock()
_XSD = "http://www.w3.org/2001/XMLSchema#"
_PREFIXES = {
    "dbo": ONTOLOGY,
    "dct": "http://purl.org/dc/terms/",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "wd": WIKIDATA,
    "wdt": "http://www.wikidata.org/prop/direct/",
    "xsd": _XSD,
}


def query(index: Index, text: str) -> dict[str, Any]:
    """The answer as SPARQL results JSON. Triples come as rows of `subject`, `predicate` and `object`."""
    return _evaluate(index, text, _as_json)


def serialised(index: Index, text: str, row_type: str, triple_type: str, max_bytes: int) -> tuple[str, bytes]:
    """The answer in whichever of the two media types suits the query, with that type."""

    def serialise(answer: Answer) -> tuple[str, bytes]:
        output = _Bounded(max_bytes)
        if isinstance(answer, QueryTriples):
            answer.serialize(output, RdfFormat.from_media_type(triple_type))
            return triple_type, output.getvalue()
        answer.serialize(output, QueryResultsFormat.from_media_type(row_type))
        return row_type, output.getvalue()

    return _evaluate(index, text, serialise)


class _Bounded(BytesIO):
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._max_bytes:
            raise QueryError(
                f"the answer is over {self._max_bytes >> 20} MB; page through it with LIMIT and OFFSET"
            )
        return super().write(data)


def _evaluate(index: Index, text: str, read: Callable[[Answer], Result]) -> Result:
    """Oxigraph evaluates as its answer is read, so errors can come from `read` too."""
    language, graph = index.manifest.language, index.data / GRAPH
    resource = resource_prefix(language)
    infobox = resource.replace("/resource/", "/property/")
    prefixes = {"dbc": category_prefix(language), "dbp": infobox, "dbr": resource, **_PREFIXES}

    def run() -> Result:
        check_syntax(text, prefixes)
        try:
            return read(index.triples.query(text, prefixes=prefixes))
        except OSError as error:
            if not index.data.exists():
                raise StoreError(f"{index.data}: deleted while it was open; open the index again") from None
            raise StoreError(f"{graph}: cannot be read ({error}); copy or build it again") from None
        except RuntimeError as error:
            raise QueryError(f"the query cannot be evaluated: {error}") from None

    check_size(text)
    return _on_deep_stack(run)


def _on_deep_stack(work: Callable[[], Result]) -> Result:
    """The caller's own stack may be too small for a few hundred clauses."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            for each in filter(None, (error, error.__context__)):
                traceback.clear_frames(each.__traceback__)  # only this thread may free Oxigraph's answer
            outcome.set_exception(error)

    with _starting:  # Python sets a stack's size only for the whole process, so it is put back at once
        usual = threading.stack_size(_STACK_BYTES)
        try:
            threading.Thread(target=run, daemon=True).start()
        except RuntimeError as error:
            raise QueryError(f"no room to run the query ({error}); raise the limit on memory") from error
        finally:
            threading.stack_size(usual)
    return outcome.result()


def _as_json(answer: Answer) -> dict[str, Any]:
    if isinstance(answer, QueryBoolean):
        return {"head": {}, "boolean": bool(answer)}
    variables = ["subject", "predicate", "object"]
    if isinstance(answer, QuerySolutions):
        variables = [variable.value for variable in answer.variables]
    rows: list[Any] = list(islice(answer, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise QueryError(
            f"the query gives more than {MAX_ROWS:,} rows; page through them with LIMIT and OFFSET"
        )
    bindings = [
        {name: _term(term) for name, term in zip(variables, row, strict=True) if term is not None}
        for row in rows
    ]
    return {"head": {"vars": variables}, "results": {"bindings": bindings}}


def _term(term: Any) -> dict[str, Any]:
    if isinstance(term, NamedNode):
        return {"type": "uri", "value": term.value}
    if isinstance(term, BlankNode):
        return {"type": "bnode", "value": term.value}
    if not isinstance(term, Literal):
        parts = {"subject": term.subject, "predicate": term.predicate, "object": term.object}
        return {"type": "triple", "value": {name: _term(part) for name, part in parts.items()}}
    literal = {"type": "literal", "value": term.value}
    if term.language:
        literal["xml:lang"] = term.language
    elif term.datatype.value != f"{_XSD}string":
        literal["datatype"] = term.datatype.value
    return literal
