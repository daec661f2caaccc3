"""The query operation of the SPARQL 1.1 Protocol."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Request, Response

from kbindex.errors import QueryError

from . import answers
from .media import FORM, accepted, form_fields, media_type
from .pool import QueryPool
from .service import Served
from .settings import RefusedError

router = APIRouter(tags=["SPARQL"])

_DIRECT = "application/sparql-query"
_DEFAULT_GRAPHS = {"", "http://dbpedia.org"}  # the clients of DBpedia's own endpoint name this one
_READ_ONLY = "an index is read-only, so SPARQL updates are refused; use SELECT, ASK or CONSTRUCT"

_QUERY = {"type": "string", "examples": ["SELECT * { ?river a dbo:River } LIMIT 3"]}
_FORM = {"type": "object", "properties": {"query": _QUERY}, "required": ["query"]}
_GET = {"parameters": [{"name": "query", "in": "query", "required": True, "schema": _QUERY}]}
_POST = {"requestBody": {"required": True, "content": {FORM: {"schema": _FORM}, _DIRECT: {"schema": _QUERY}}}}
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"content": {name: {} for name in (*answers.ROW_TYPES, *answers.TRIPLE_TYPES)}}
}


@router.get("/sparql", openapi_extra=_GET, responses=_ANSWERS, response_class=Response)
async def query(pool: Served, request: Request) -> Response:
    """Query the ontology, types, redirects and categories. Updates and SERVICE are refused."""
    return await _answer(pool, request, form_fields(request.scope["query_string"]))


@router.post("/sparql", openapi_extra=_POST, responses=_ANSWERS, response_class=Response)
async def posted_query(pool: Served, request: Request) -> Response:
    kind, body, in_url = media_type(request.headers), await request.body(), request.scope["query_string"]
    if kind == FORM:
        return await _answer(pool, request, form_fields(in_url + b"&" + body))
    if kind == "application/sparql-update":
        raise QueryError(_READ_ONLY)
    if kind != _DIRECT:
        raise RefusedError(415, f"the body's type is unknown; send it as {_DIRECT} or {FORM}")
    parameters = form_fields(in_url)
    try:
        parameters.setdefault("query", []).append(body.decode("utf-8-sig"))
    except UnicodeError:
        raise QueryError("the query is not UTF-8; send it as that") from None
    return await _answer(pool, request, parameters)


async def _answer(pool: QueryPool, request: Request, parameters: dict[str, list[str]]) -> Response:
    if "update" in parameters:
        raise QueryError(_READ_ONLY)
    if len(parameters.get("query", ())) != 1:
        raise QueryError("exactly one query is needed; give it in the parameter `query`")
    if "named-graph-uri" in parameters or set(parameters.get("default-graph-uri", ())) - _DEFAULT_GRAPHS:
        raise QueryError("an index has only its default graph; drop default-graph-uri and named-graph-uri")
    (text,) = parameters["query"]
    pool.settings.check_text(text)
    accept = request.headers.get("accept", "")
    types = _chosen(accept, answers.ROW_TYPES), _chosen(accept, answers.TRIPLE_TYPES)
    kind, answer = await pool.run(answers.sparql, text, *types, unbounded=True)
    return Response(answer, media_type=kind, headers={"Vary": "Accept"})


def _chosen(accept: str, offered: Sequence[str]) -> str:
    return accepted(accept, offered) or offered[0]
