"""The routes of the web page. It is made of plain forms and links, so it needs no script."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from kbindex.errors import CorpusError

from ...render.html import policy
from .media import form_fields
from .service import Served
from .settings import RefusedError
from .tabs import TABS, Visit, answer, render

router = APIRouter(include_in_schema=False)


async def show(request: Request, pool: Served) -> HTMLResponse:
    values = dict(request.query_params) | _form(await request.body())
    carried = {"token": values.pop("token")} if "token" in values else {}
    visit = Visit(request.scope["path"].removeprefix("/"), values, carried)
    try:
        for value in values.values():
            pool.settings.check_text(value)
        status, page = await pool.run(answer, visit)
    except RefusedError as error:
        status, page = error.status, render(visit, values, [], error=str(error))
    except CorpusError as error:
        status, page = 400, render(visit, values, [], error=str(error))
    headers = {"Content-Security-Policy": f"{policy()}; frame-ancestors 'none'"}
    return HTMLResponse(page, status, headers)


def _form(body: bytes) -> dict[str, str]:
    fields = form_fields(body, keep_empty=True)
    return {
        name: values[-1].replace("\r\n", "\n") for name, values in fields.items()
    }  # as browsers send a break


for path in TABS:
    router.add_api_route(f"/{path}", show, methods=["GET", "POST"])
