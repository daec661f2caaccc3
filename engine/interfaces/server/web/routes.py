"""The routes of the web page. Every form is answered by a redirect, so each view has an address."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import UploadFile

from kbindex.errors import KbindexError

from ....render.html import policy
from ..pool import QueryPool
from ..service import Served
from ..settings import RefusedError, Settings
from .addresses import Addresses, Pair, source_names
from .answering import VIEWS, PageReply, answer, form_again, refusal
from .clusters import ClusterFinder, ClustersWantedError, not_yet
from .held import LONGEST_IN_ADDRESS, GivenText
from .messages import for_visitors
from .screens import Visit
from .texts import uploaded_text

router = APIRouter(include_in_schema=False)

_TEXT_FIELDS = ("text", "a", "b")
_MOST_FIELDS = 100
_SAVE_LESS = "add a filter or give a shorter text, or use the command line, which has no such limit"


def refusal_page(request: Request, settings: Settings, status: int, message: str) -> Response | None:
    """The page that a browser gets in place of an error in JSON."""
    if "text/html" not in request.headers.get("accept", "") or not _is_for_the_page(request):
        return None
    site = _site(request, settings)
    if status == 401:
        site, message = replace(site, token=None), "this server needs its token; ask whoever runs it"
    return _refused(request, site, status, for_visitors(message, settings), {})


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    """What the page does between requests."""
    forgetting = asyncio.create_task(app.state.held.keep_forgetting())
    if app.state.pool.settings.corpus:
        app.state.finder.start()
    yield
    forgetting.cancel()
    app.state.finder.stop()


async def show(request: Request, pool: Served) -> Response:
    site, held = _site(request, pool.settings), request.app.state.held
    typed: dict[str, GivenText] = {}
    try:
        if request.method == "POST":
            return RedirectResponse(site.to(site.path, await _submitted(request, pool, site, typed)), 303)
        for _, value in site.query:
            pool.settings.check_text(value)
        keys = (value for name, value in site.query if name.endswith("held"))
        texts = {key: given for key in keys if (given := held.get(key))}
        return _reply(await _answered(pool, request.app.state.finder, Visit(site, texts, pool.settings)))
    except KbindexError as error:
        status, message = error.status if isinstance(error, RefusedError) else 400, str(error)
        if site.get("download") and status in (413, 422):
            message = f"this is too much to save here, as {message.partition(';')[0]}; {_SAVE_LESS}"
        return _refused(request, site, status, for_visitors(message, pool.settings), typed)


async def _answered(pool: QueryPool, finder: ClusterFinder, visit: Visit) -> PageReply:
    """The wait for the clusters holds no worker."""
    try:
        return await pool.run(answer, visit, unbounded=visit.is_download)
    except ClustersWantedError as wanted:
        visit = replace(visit, clusters=await finder.of(str(wanted.args[0])))
    try:
        return await pool.run(answer, visit, unbounded=visit.is_download)
    except ClustersWantedError:
        raise not_yet() from None


def _refused(
    request: Request, site: Addresses, status: int, message: str, typed: dict[str, GivenText]
) -> Response:
    if request.method == "POST" and site.path and status not in (401, 403):
        return _reply(form_again(site, status, message, typed))
    return _reply(refusal(site, status, message))


async def without_slash(request: Request) -> Response:
    name = request.scope["path"].strip("/")
    return RedirectResponse(f"../{name}{'?' if request.url.query else ''}{request.url.query}", 307)


async def _submitted(
    request: Request, pool: QueryPool, site: Addresses, typed: dict[str, GivenText]
) -> list[Pair]:
    """The parameters of the view that a form asks for. Its texts take the place of those in its address.

    What was typed goes into `typed`, so that an error does not lose it.
    """
    limits = {"max_files": len(_TEXT_FIELDS), "max_fields": _MOST_FIELDS}
    async with request.form(**limits, max_part_size=pool.settings.max_body) as form:
        pairs, column = list(site.query), str(form.get("column", "")).strip()
        for field in _TEXT_FIELDS:
            if isinstance(text := form.get(field), str):
                typed[field] = GivenText(text.replace("\r\n", "\n"))  # as browsers send a line break
        for field in _TEXT_FIELDS:
            given, file, names = typed.get(field), form.get(f"{field}_file"), source_names(field)
            if isinstance(file, UploadFile) and file.filename:
                given = await pool.run(uploaded_text, file.filename, await file.read(), column)
            elif given is None or (given.digest == form.get(f"{field}_was") and _lasts(request, site, field)):
                continue  # it keeps its name, and its address
            pool.settings.check_text(given.text)
            pairs = [pair for pair in pairs if pair[0] not in names]
            if given.name or len(given.text) > LONGEST_IN_ADDRESS:
                pairs.append((names[1], request.app.state.held.hold(given)))
            elif given.text.strip():
                pairs.append((field, given.text))
        if isinstance(method := form.get("method"), str):
            pairs = [
                *(pair for pair in pairs if pair[0] != "method"),
                ("method", method[:LONGEST_IN_ADDRESS]),
            ]
    return pairs


def _lasts(request: Request, site: Addresses, field: str) -> bool:
    """Whether the form's address still gives this field's text."""
    key = site.get(source_names(field)[1])
    return bool(request.app.state.held.get(key) if key else site.source(field))


def _site(request: Request, settings: Settings) -> Addresses:
    has_corpus, given = settings.corpus is not None, request.query_params
    path = request.scope["path"].strip("/") or ("collection" if has_corpus else "entities")
    query = tuple((name, value) for name, value in given.multi_items() if value and name != "token")
    return Addresses(path if path in VIEWS else "", query, given.get("token"), has_corpus)


def _is_for_the_page(request: Request) -> bool:
    """The clients of other servers' protocols ask for HTML too, but no browser sent them."""
    path = request.scope["path"].strip("/")
    is_browsing = request.headers.get("sec-fetch-dest") == "document" and not path.startswith("api")
    return not path or path in VIEWS or is_browsing


def _reply(reply: PageReply) -> Response:
    # With `no-store`, a private text stays out of the browser's cache on disk.
    headers = {"Content-Security-Policy": f"{policy()}; frame-ancestors 'none'", "Cache-Control": "no-store"}
    if reply.file_name:
        headers["Content-Disposition"] = f'attachment; filename="{reply.file_name}"'
    return Response(reply.content, reply.status, headers, reply.media_type)


for _path in ("", *VIEWS):
    router.add_api_route(f"/{_path}", show, methods=["GET", "POST"])
    if _path:
        router.add_api_route(f"/{_path}/", without_slash)
