"""A router for each protocol. Parameters that are not listed here are accepted and ignored."""

from collections.abc import Callable, Sequence

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from ....engine import Engine
from ..media import media_type
from ..pool import QueryPool
from ..service import Served
from ..settings import MAX_BATCH, RefusedError
from . import annif_routes, nif, spotlight, tagme
from .parameters import get_or_post, negotiate, read, replies
from .spotlight_formats import ANNOTATE_FORMATS, CANDIDATES_FORMATS, JSON, SPOT_FORMATS

_TEXT = "A NASA probe reached Mars."
_SPANS = f'<annotation text="{_TEXT}"><surfaceForm name="Mars" offset="21"/></annotation>'
_CONTEXT = f'<http://example.org/1#char=0,26> <{nif.NIF}isString> "{_TEXT}" .'
_TURTLE = ("text/turtle", "application/x-turtle")

_spotlight = APIRouter(prefix="/rest", tags=["DBpedia Spotlight"])
_tagme = APIRouter(prefix="/tagme", tags=["TagMe"])
_nif = APIRouter(tags=["NIF"])
ROUTERS = (_spotlight, _tagme, _nif, *annif_routes.ROUTERS)


class Spot(BaseModel):
    text: str = Field("", examples=[_TEXT])
    url: str = Field("", description="Refused: the server fetches nothing")
    prefix: str = Field(nif.DOCUMENT, max_length=2000, description="The document's IRI in a NIF reply")


class Annotate(Spot):
    confidence: float = Field(spotlight.CONFIDENCE, ge=0, le=1)
    support: int = Field(0, description="Keeps entities with more inlinks than this")
    types: str = Field("", max_length=20_000, examples=["DBpedia:Place,Schema:Person"])
    policy: str = Field("whitelist", description="`blacklist` inverts `types`")
    sparql: str = Field("", description="Refused")


class Disambiguate(Annotate):
    text: str = Field("", examples=[_SPANS])


async def _spotlight_reply(
    request: Request,
    pool: QueryPool,
    model: type[Spot],
    offered: Sequence[str],
    operation: Callable[[Engine, spotlight.SpotlightRequest, str], bytes],
) -> Response:
    fields = (await read(request, model)).model_dump()
    if fields.pop("sparql", "").strip():
        raise RefusedError(400, "`sparql` is not supported; filter with `types` and `support`")
    if fields.pop("url") and not fields["text"]:
        raise RefusedError(400, "this server fetches no `url`; send the page's text as `text`")
    if not fields["text"]:
        raise RefusedError(400, "there is no text; send it as `text`")
    pool.settings.check_text(fields["text"])
    query = spotlight.SpotlightRequest(utf16=pool.settings.spotlight_offsets == "utf-16", **fields)
    media = negotiate(request, offered)
    body = await pool.run(operation, query, media)
    return Response(body, media_type=media, headers={"Vary": "Accept"})


@get_or_post(_spotlight, "/annotate", Annotate, ANNOTATE_FORMATS)
async def annotate(request: Request, pool: Served) -> Response:
    """Find the phrases that name entities, and link them."""
    return await _spotlight_reply(request, pool, Annotate, ANNOTATE_FORMATS, spotlight.annotate)


@get_or_post(_spotlight, "/disambiguate", Disambiguate, ANNOTATE_FORMATS)
async def disambiguate(request: Request, pool: Served) -> Response:
    """Link the phrases that the XML in `text` lists."""
    return await _spotlight_reply(request, pool, Disambiguate, ANNOTATE_FORMATS, spotlight.disambiguate)


@get_or_post(_spotlight, "/spot", Spot, SPOT_FORMATS)
async def spot(request: Request, pool: Served) -> Response:
    """Find the phrases that name entities."""
    return await _spotlight_reply(request, pool, Spot, SPOT_FORMATS, spotlight.spot)


@get_or_post(_spotlight, "/candidates", Annotate, CANDIDATES_FORMATS)
async def candidates(request: Request, pool: Served) -> Response:
    """List the entities that each phrase may mean."""
    return await _spotlight_reply(request, pool, Annotate, CANDIDATES_FORMATS, spotlight.candidates)


class TagMe(BaseModel):
    lang: str = Field("", max_length=20, examples=["en"], description="If given, the index's language")


class TagMeSpot(TagMe):
    text: str = Field("", examples=[_TEXT])


class TagMeTag(TagMeSpot):
    include_abstract: bool = False
    include_categories: bool = False
    include_all_spots: bool = False


class TagMeRel(TagMe):
    tt: list[str] = Field([], max_length=MAX_BATCH, examples=[["Mars NASA"]], description="Pairs of titles")
    id: list[str] = Field([], max_length=MAX_BATCH, description="Pairs of ids")


@get_or_post(_tagme, "/tag", TagMeTag, [JSON])
async def tag(request: Request, pool: Served) -> Response:
    """Link a text. The client is to cut on `rho`."""
    query = await read(request, TagMeTag)
    pool.settings.check_text(query.text)
    included = query.include_abstract, query.include_categories, query.include_all_spots
    return Response(await pool.run(tagme.tag, query.lang, query.text, *included), media_type=JSON)


@get_or_post(_tagme, "/spot", TagMeSpot, [JSON])
async def spots(request: Request, pool: Served) -> Response:
    """Find the phrases that may be links, with their link probabilities."""
    query = await read(request, TagMeSpot)
    pool.settings.check_text(query.text)
    return Response(await pool.run(tagme.spot, query.lang, query.text), media_type=JSON)


@get_or_post(_tagme, "/rel", TagMeRel, [JSON])
async def rel(request: Request, pool: Served) -> Response:
    """The Milne-Witten relatedness of pairs of entities."""
    query = await read(request, TagMeRel)
    if not query.tt and not query.id:
        raise RefusedError(400, "there is no pair; send two titles as `tt`, or two ids as `id`")
    return Response(await pool.run(tagme.rel, query.lang, query.id, query.tt), media_type=JSON)


@_nif.post(
    "/nif",
    response_class=Response,
    responses=replies(_TURTLE),
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"text/plain": {"schema": {"type": "string"}, "example": _CONTEXT}}
            | {media: {"schema": {"type": "string"}} for media in _TURTLE},
        }
    },
)
async def link_nif(request: Request, pool: Served) -> Response:
    """Link the spans of a NIF document in Turtle (D2KB), or its whole text if it has none (A2KB)."""
    body = await pool.run(nif.link, await request.body(), pool.settings)
    sent = media_type(request.headers)
    return Response(body, media_type=sent if sent in _TURTLE else _TURTLE[0])
