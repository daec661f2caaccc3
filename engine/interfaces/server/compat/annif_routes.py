"""Annif's REST API under /v1, and a single endpoint for its http backend under /annif."""

from importlib.metadata import version
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from ..bodies import Name, Text
from ..media import FORM
from ..pool import QueryPool
from ..service import Served
from ..settings import MAX_BATCH, MAX_TOP, RefusedError
from . import annif
from .annif import Json
from .parameters import get_or_post, read
from .spotlight_formats import JSON

_api = APIRouter(prefix="/v1", tags=["Annif"])
_endpoint = APIRouter(prefix="/annif", tags=["Annif"])
ROUTERS = (_api, _endpoint)

ProjectId = Annotated[str, Path(max_length=200, examples=["subjects"])]


class Cut(BaseModel):
    limit: int = Field(10, ge=1, le=MAX_TOP)
    threshold: float = Field(0, ge=0, le=1)
    language: str = Field("", max_length=20, description="Of the labels. If given, the index's language")


class Suggest(Cut):
    text: Text = ""


class SuggestFrom(Suggest):
    project: Literal["subjects", "topics", "entities"] | None = None


class AnnifDocument(BaseModel):
    text: Text
    document_id: Name | None = None


class AnnifBatch(BaseModel):
    documents: list[AnnifDocument] = Field(max_length=MAX_BATCH, fail_fast=True)


@_api.get("/")
async def annif_info() -> dict[str, str]:
    """The name and version of the service."""
    return {"title": "kbindex, with Annif's REST API", "version": version("kbindex")}


@_api.get("/projects")
async def annif_projects(pool: Served) -> dict[str, list[Json]]:
    """The kinds of suggestions on offer."""
    return {"projects": list((await pool.run(annif.projects)).values())}


@_api.get("/projects/{project_id}")
async def annif_project(project_id: ProjectId, pool: Served) -> Json:
    """One project. Annif asks for this before it takes any suggestion."""
    return (await pool.run(annif.projects))[_known(project_id)]


@_api.post(
    "/projects/{project_id}/suggest",
    openapi_extra={"requestBody": {"content": {FORM: {"schema": Suggest.model_json_schema()}}}},
)
async def annif_suggest(project_id: ProjectId, request: Request, pool: Served) -> Json:
    """Suggestions for one text."""
    query = await read(request, Suggest)
    return {"results": (await _suggestions(pool, [query.text], _known(project_id), query))[0]}


@_api.post("/projects/{project_id}/suggest-batch")
async def annif_suggest_batch(
    project_id: ProjectId, body: AnnifBatch, cut: Annotated[Cut, Query()], pool: Served
) -> list[Json]:
    """Suggestions for each of several documents."""
    found = await _suggestions(pool, [each.text for each in body.documents], _known(project_id), cut)
    return [
        {"results": results, "document_id": document.document_id}
        for results, document in zip(found, body.documents, strict=True)
    ]


@_endpoint.get("")
async def annif_endpoint() -> dict[str, bool | None]:
    """What Annif asks about the endpoint /annif/suggest before it uses it."""
    return {"is_trained": True, "modification_time": None}


@get_or_post(_endpoint, "/suggest", SuggestFrom, [JSON])
async def suggest(request: Request, pool: Served) -> Response:
    """Suggestions for one text, from the project that the form names."""
    query = await read(request, SuggestFrom)
    return JSONResponse({"results": (await _suggestions(pool, [query.text], query.project, query))[0]})


def _known(project: str) -> str:
    if project not in annif.PROJECTS:
        raise RefusedError(404, f"there is no project {project!r}; choose from {', '.join(annif.PROJECTS)}")
    return project


async def _suggestions(pool: QueryPool, texts: list[str], project: str | None, cut: Cut) -> list[list[Json]]:
    for text in texts:
        pool.settings.check_text(text)
    if cut.language:
        language = (await pool.run(annif.projects))["subjects"]["language"]
        if language not in (cut.language, "xx"):
            raise RefusedError(400, f"the labels are in {language!r}; ask for that `language`, or for none")
    return await pool.run(annif.suggest, texts, project, cut.limit, cut.threshold, pool.settings.model)
