"""The query operation of the SPARQL 1.1 Protocol."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response

from kbindex.errors import QueryError

from . import queries
from .guard import FORM, media_type
from .negotiation import accepted
from .service import Served, Service
from .settings import RefusedError

router = APIRouter(tags=["SPARQL"])

_DIRECT = "application/sparql-query"
_DEFAULT_GRAPHS = {"", "http://dbpedia.org"}  # the clients of DBpedia's own endpoint name this one
_MAX_PARAMETERS = 100
_READ_ONLY = "an index is read-only, so SPARQL updates are refused; use SELECT, ASK or CONSTRUCT"

_QUERY = {"type": "string", "examples": ["SELECT * { ?river a dbo:River } LIMIT 3"]}
_FORM = {"type": "object", "properties": {"query": _QUERY}, "required": ["query"]}
_GET = {"parameters": [{"name": "query", "in": "query", "required": True, "schema": _QUERY}]}
_POST = {"requestBody": {"required": True, "content": {FORM: {"schema": _FORM}, _DIRECT: {"schema": _QUERY}}}}
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"content": {name: {} for name in (*queries.ROW_TYPES, *queries.TRIPLE_TYPES)}}
}


@router.get("/sparql", openapi_extra=_GET, responses=_ANSWERS, response_class=Response)
async def query(service: Served, request: Request) -> Response:
    """Query the ontology, types, redirects and categories. Updates and SERVICE are refused."""
    return await _answer(service, request, _parameters(request.scope["query_string"]))


@router.post("/sparql", openapi_extra=_POST, responses=_ANSWERS, response_class=Response)
async def posted_query(service: Served, request: Request) -> Response:
    kind, body, in_url = media_type(request.headers), await request.body(), request.scope["query_string"]
    if kind == FORM:
        return await _answer(service, request, _parameters(in_url + b"&" + body))
    if kind == "application/sparql-update":
        raise QueryError(_READ_ONLY)
    if kind != _DIRECT:
        raise RefusedError(415, f"the body's type is unknown; send it as {_DIRECT} or {FORM}")
    parameters = _parameters(in_url)
    try:
        parameters.setdefault("query", []).append(body.decode("utf-8-sig"))
    except UnicodeError:
        raise QueryError("the query is not UTF-8; send it as that") from None
    return await _answer(service, request, parameters)


def _parameters(encoded: bytes) -> dict[str, list[str]]:
    try:
        return parse_qs(encoded.decode(), errors="strict", max_num_fields=_MAX_PARAMETERS)
    except ValueError:
        raise QueryError(f"cannot read the parameters; send at most {_MAX_PARAMETERS}, in UTF-8") from None


async def _answer(service: Service, request: Request, parameters: dict[str, list[str]]) -> Response:
    if "update" in parameters:
        raise QueryError(_READ_ONLY)
    if len(parameters.get("query", ())) != 1:
        raise QueryError("exactly one query is needed; give it in the parameter `query`")
    if "named-graph-uri" in parameters or set(parameters.get("default-graph-uri", ())) - _DEFAULT_GRAPHS:
        raise QueryError("an index has only its default graph; drop default-graph-uri and named-graph-uri")
    (text,) = parameters["query"]
    service.check_text(text)
    accept = request.headers.get("accept", "")
    types = _chosen(accept, queries.ROW_TYPES), _chosen(accept, queries.TRIPLE_TYPES)
    kind, answer = await service.run(queries.sparql, text, *types)
    return Response(answer, media_type=kind, headers={"Vary": "Accept"})


def _chosen(accept: str, offered: Sequence[str]) -> str:
    return accepted(accept, offered) or offered[0]
