"""The routes put together, and how each kind of error becomes a reply."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse

from kbindex.errors import KbindexError

from .pool import Pool
from .service import Service
from .settings import RefusedError


def create_app(pool: Pool) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(title="kbindex", version=version("kbindex"), docs_url=None, redoc_url=None)
    app.state.service = Service(pool)
    app.exception_handler(KbindexError)(_refused)
    return app


async def _refused(request: Request, error: KbindexError) -> Response:
    return JSONResponse({"error": str(error)}, error.status if isinstance(error, RefusedError) else 400)
