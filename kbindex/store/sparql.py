"""Read-only SPARQL on an index's Oxigraph store, with no way out to the network."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from typing import Any

from pyoxigraph import (
    BlankNode,
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
)

from ..errors import QueryError, StoreError
from ..titles import ONTOLOGY, resource_prefix
from .index import GRAPH, Index

MAX_ROWS = 1_000_000

_XSD = "http://www.w3.org/2001/XMLSchema#"
_PREFIXES = {
    "dbo": ONTOLOGY,
    "dct": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": _XSD,
}
_UPDATE = re.compile(
    r"(?:\s|#.*|(?:prefix|base)[^<>]*<[^<>]*>)*+(?:add|clear|copy|create|delete|drop|insert|load|move|with)\b",
    re.IGNORECASE,
)


def _keyword(word: str) -> str:
    """A pattern for a word in which any letter may be written as a code point escape."""
    return "".join(rf"(?:{c}|\\u0*(?:{ord(c):x}|{ord(c.upper()):x}))" for c in word)


_INSIDE_SERVICE = re.compile(rf"{_keyword('serv')}(?={_keyword('ice')})", re.IGNORECASE)
_SERVICE = re.compile(rf"{_keyword('service')}(?:(?:\s|#.*)*+{_keyword('silent')})?", re.IGNORECASE)


def prefixes(index: Index) -> dict[str, str]:
    """The prefixes that a query may use without declaring them."""
    resources = resource_prefix(index.manifest.language)
    return {"dbc": f"{resources}Category:", "dbr": resources, **_PREFIXES}


def query(index: Index, text: str) -> dict[str, Any]:
    """The answer as SPARQL results JSON. Triples come as rows of `subject`, `predicate` and `object`."""
    with _evaluating(index, text) as answer:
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


def serialised(index: Index, text: str, row_type: str, triple_type: str, max_bytes: int) -> tuple[str, bytes]:
    """The answer in whichever of the two media types suits the query, with that type."""
    output = _Bounded(max_bytes)
    with _evaluating(index, text) as answer:
        if isinstance(answer, QueryTriples):
            answer.serialize(output, RdfFormat.from_media_type(triple_type))
            return triple_type, output.getvalue()
        answer.serialize(output, QueryResultsFormat.from_media_type(row_type))
        return row_type, output.getvalue()


class _Bounded(BytesIO):
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._max_bytes:
            raise QueryError(
                f"the answer is over {self._max_bytes >> 20} MB; page through it with LIMIT and OFFSET"
            )
        return super().write(data)


@contextmanager
def _evaluating(index: Index, text: str) -> Iterator[QuerySolutions | QueryBoolean | QueryTriples]:
    """Oxigraph evaluates as its answer is read, so errors can come from the whole block."""
    declared = prefixes(index)
    _check(text, declared)
    try:
        yield Store.read_only(str(index.data / GRAPH)).query(text, prefixes=declared)
    except OSError as error:
        raise StoreError(f"{index.data / GRAPH}: cannot be read ({error}); copy or build it again") from error
    except RuntimeError as error:
        raise QueryError(f"the query cannot be evaluated: {error}") from error


def _check(text: str, declared: dict[str, str]) -> None:
    """Refuse all but a well-formed query without SERVICE.

    Oxigraph follows SERVICE to any address, and cannot parse a query without starting on it. So it is
    given a copy with an extra letter inside every "service". That letter is harmless in a variable, name,
    IRI, string or comment, and breaks the keyword. It is one that the query does not hold, so that no
    prefix declared on purpose can make the broken keyword into a name.
    """
    lowered = text.lower()
    unused = (
        chr(code) for code in range(0x4E00, 0xA000) if chr(code) not in text and f"{code:x}" not in lowered
    )
    letter = next(unused, "\0")  # NUL parses in no name, so having no letter left errs towards refusing
    fault = _syntax_error(_INSIDE_SERVICE.sub(rf"\g<0>{letter}", text), declared)
    if fault is None:
        return
    if _UPDATE.match(text):
        raise QueryError("an index is read-only, so SPARQL updates are refused; use SELECT, ASK or CONSTRUCT")
    if _syntax_error(_SERVICE.sub("GRAPH", text), declared) is None:  # the two have the same grammar
        raise QueryError("SERVICE is refused, as kbindex never uses the network; remove that clause")
    # What the parser says it expected is long, and mostly wrong.
    place = re.match(r"error at (\d+):(\d+)", fault)
    near = f" near line {place[1]}, column {place[2]}" if place else ""
    raise QueryError(
        f"the query is not valid SPARQL{near}; check its syntax, and that its prefixes are declared"
    )


def _syntax_error(text: str, declared: dict[str, str]) -> str | None:
    try:
        Store().query(text, prefixes=declared)
    except (SyntaxError, UnicodeError) as error:
        return str(error)
    except RuntimeError:  # it parsed; the real run reports what else is wrong
        pass
    return None


def _term(term: Any) -> dict[str, Any]:
    if isinstance(term, NamedNode | BlankNode):
        return {"type": "uri" if isinstance(term, NamedNode) else "bnode", "value": term.value}
    if not isinstance(term, Literal):
        parts = {"subject": term.subject, "predicate": term.predicate, "object": term.object}
        return {"type": "triple", "value": {name: _term(part) for name, part in parts.items()}}
    literal = {"type": "literal", "value": term.value}
    if term.language:
        literal["xml:lang"] = term.language
    elif term.datatype.value != f"{_XSD}string":
        literal["datatype"] = term.datatype.value
    return literal
