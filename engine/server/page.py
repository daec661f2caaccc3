"""The routes of the web page. It is made of plain forms and links, so it needs no script."""

from urllib.parse import parse_qsl

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from ..results.html import policy
from .service import Served
from .settings import RefusedError
from .tabs import TABS, Visit, answer, render

_MOST_FIELDS = 20

router = APIRouter(include_in_schema=False)


async def show(request: Request, service: Served) -> HTMLResponse:
    values = dict(request.query_params) | _form(await request.body())
    carried = {"token": values.pop("token")} if "token" in values else {}
    visit = Visit(request.scope["path"].removeprefix("/"), values, carried, service.settings.corpus)
    try:
        for value in values.values():
            service.check_text(value)
        status, page = await service.run(answer, visit)
    except RefusedError as error:
        status, page = error.status, render(visit, values, [], error=str(error))
    headers = {"Content-Security-Policy": f"{policy()}; frame-ancestors 'none'"}
    return HTMLResponse(page, status, headers)


def _form(body: bytes) -> dict[str, str]:
    try:
        fields = parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise RefusedError(
            400, "the body is not this page's form; programs should see /openapi.json"
        ) from None
    return {name: value.replace("\r\n", "\n") for name, value in fields}  # browsers send each break as two


for path in TABS:
    router.add_api_route(f"/{path}", show, methods=["GET", "POST"])
