"""The routes put together, and how each kind of error becomes a reply."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from kbindex.errors import KbindexError, UnknownEntityError

from . import api, sparql
from .compat.routes import ROUTERS
from .guard import Guard
from .pool import QueryPool
from .replies import Error, Health, error_reply
from .settings import RefusedError
from .web import routes as web
from .web.clusters import ClusterFinder
from .web.held import HeldTexts


def create_app(pool: QueryPool) -> FastAPI:
    """The pool must be started before the first query."""
    app = FastAPI(
        title="kbindex",
        summary="Entity linking, keyphrases and explained similarity. Offsets are code points.",
        version=version("kbindex"),
        docs_url=None,  # FastAPI's own documentation pages load their scripts from another site
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": Error, "description": "The cause and the fix, in one line."}},
        generate_unique_id_function=lambda route: route.name,
        lifespan=web.lifespan,
    )
    app.state.pool, app.state.held, app.state.finder = pool, HeldTexts(), ClusterFinder(pool)
    app.include_router(api.router)
    app.include_router(sparql.router)
    app.include_router(web.router)
    for router in ROUTERS:
        app.include_router(router)

    @app.get("/health", responses={503: {"model": Health}})
    async def health(response: Response) -> Health:
        """Needs no token, and waits for no worker. The status is 503 while some route cannot answer."""
        await pool.follow()
        report = _health(pool)
        response.status_code = 503 if report.status == "failing" else 200
        return report

    app.exception_handler(KbindexError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_unrouted)
    app.add_middleware(Guard, settings=pool.settings)
    if origins := pool.settings.origins:  # outside the guard, as a browser's preflight carries no token
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"]
        )
    return app


def _health(pool: QueryPool) -> Health:
    follower, indexes = pool.follower, pool.follower.indexes
    no_worker = pool.ready == 0 < pool.settings.workers
    problems = follower.problems + (["no worker is ready; see the server's log"] if no_worker else [])
    return Health(
        workers=pool.ready,
        waiting=pool.waiting,
        status="failing" if no_worker or follower.corpus_error else "degraded" if problems else "ok",
        problems=problems,
        index=indexes.main.fingerprint if indexes else None,
        corpus_index=indexes.of_corpus.fingerprint if indexes and pool.settings.corpus else None,
    )


async def _refused(request: Request, error: KbindexError) -> Response:
    if isinstance(error, RefusedError):
        return error_reply(error.status, str(error))
    return error_reply(404 if isinstance(error, UnknownEntityError) else 400, str(error))


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    if isinstance(error.body, bytes):
        return error_reply(415, "the body is not marked as JSON; send `Content-Type: application/json`")
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    return error_reply(422, f"{place[:200]}: {first['msg']}; /openapi.json describes each route")


async def _unrouted(request: Request, error: HTTPException) -> Response:
    message = "there is no such page; choose one above" if error.status_code == 404 else error.detail
    if page := web.refusal_page(request, request.app.state.pool.settings, error.status_code, message):
        return page
    reply = error_reply(error.status_code, f"{error.detail}; /openapi.json describes each route")
    reply.headers.update(error.headers or {})
    return reply
