"""The routes of the web page. Every form is answered by a redirect, so each view has an address."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import UploadFile

from kbindex.errors import KbindexError

from ....render.html import policy
from ..pool import QueryPool
from ..service import Served
from ..settings import RefusedError, Settings
from .addresses import Addresses, Pair, source_names
from .answering import VIEWS, PageReply, answer, for_visitors, refusal
from .held import LONGEST_IN_ADDRESS, GivenText, HeldTexts
from .screens import Visit
from .texts import uploaded_text

router = APIRouter(include_in_schema=False)

_TEXT_FIELDS = ("text", "a", "b")
_MOST_FIELDS = 100


def refusal_page(request: Request, settings: Settings, status: int, message: str) -> Response | None:
    """The page that a browser gets in place of an error in JSON."""
    if "text/html" not in request.headers.get("accept", "") or not _is_for_the_page(request):
        return None
    site = _site(request, settings)
    if status == 401:
        site, message = replace(site, token=None), "this server needs its token; ask whoever runs it"
    return _reply(refusal(site, status, for_visitors(message, settings.index, settings.corpus)))


async def show(request: Request, pool: Served) -> Response:
    site, held = _site(request, pool.settings), request.app.state.held
    try:
        if request.method == "POST":
            return RedirectResponse(site.to(site.path, await _submitted(request, pool, held, site)), 303)
        for _, value in site.query:
            pool.settings.check_text(value)
        keys = (value for name, value in site.query if name.endswith("held"))
        texts = {key: given for key in keys if (given := held.get(key))}
        is_slow = site.path == "clusters" or bool(site.get("download"))
        return _reply(await pool.run(answer, Visit(site, texts, pool.settings.model), unbounded=is_slow))
    except KbindexError as error:
        status = error.status if isinstance(error, RefusedError) else 400
        return _reply(
            refusal(site, status, for_visitors(str(error), pool.settings.index, pool.settings.corpus))
        )


async def without_slash(request: Request) -> Response:
    name = request.scope["path"].strip("/")
    return RedirectResponse(f"../{name}{'?' if request.url.query else ''}{request.url.query}", 307)


async def _submitted(request: Request, pool: QueryPool, held: HeldTexts, site: Addresses) -> list[Pair]:
    """The parameters of the view that a form asks for. Its texts take the place of those in its address."""
    limits = {"max_files": len(_TEXT_FIELDS), "max_fields": _MOST_FIELDS}
    async with request.form(**limits, max_part_size=pool.settings.max_body) as form:
        pairs = list(site.query)
        for field in _TEXT_FIELDS:
            typed, file, names = form.get(field), form.get(f"{field}_file"), source_names(field)
            if isinstance(file, UploadFile) and file.filename:
                given = await pool.run(uploaded_text, file.filename, await file.read())
            elif isinstance(typed, str):
                given = GivenText(typed.replace("\r\n", "\n"))  # as browsers send a line break
            else:
                continue
            pool.settings.check_text(given.text)
            pairs = [pair for pair in pairs if pair[0] not in names]
            if given.name or len(given.text) > LONGEST_IN_ADDRESS:
                pairs.append((names[1], held.hold(given)))
            elif given.text.strip():
                pairs.append((field, given.text))
        if isinstance(method := form.get("method"), str):
            pairs = [
                *(pair for pair in pairs if pair[0] != "method"),
                ("method", method[:LONGEST_IN_ADDRESS]),
            ]
    return pairs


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
