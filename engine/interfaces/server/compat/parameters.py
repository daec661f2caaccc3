"""Reading requests as the services that we stand in for do, and describing that in the OpenAPI schema."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, get_origin

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ValidationError

from ..media import FORM, accepted, form_fields, media_type
from ..settings import RefusedError

Model = TypeVar("Model", bound=BaseModel)
Route = TypeVar("Route", bound=Callable[..., Awaitable[Response]])


async def read(request: Request, model: type[Model]) -> Model:
    """The query string and the form together. The form wins, and an empty value is no value."""
    body = await request.body()
    if body and media_type(request.headers) != FORM:
        raise RefusedError(415, f"the body is not a form; send it as {FORM}")
    latin = "iso-8859-1" in request.headers.get("content-type", "").lower()  # the default of Java's clients
    fields = form_fields(request.scope["query_string"]) | form_fields(body, "latin-1" if latin else "utf-8")
    values = {
        name: fields[name] if get_origin(field.annotation) is list else fields[name][0]
        for name, field in model.model_fields.items()
        if name in fields
    }
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise RefusedError(400, f"{first['loc'][0]}: {first['msg']}") from None


def negotiate(request: Request, offered: Sequence[str]) -> str:
    best = accepted(request.headers.get("accept", ""), offered)
    if best is None:
        raise RefusedError(406, f"no reply suits the Accept header; accept one of {', '.join(offered)}")
    return best


def replies(offered: Sequence[str]) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media: {} for media in offered}}}


def get_or_post(
    router: APIRouter, path: str, model: type[BaseModel], offered: Sequence[str]
) -> Callable[[Route], Route]:
    """Add a route that takes the fields of `model` through `read`."""
    schema = model.model_json_schema()
    in_query = [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": field}
        for name, field in schema["properties"].items()
    ]
    descriptions: dict[str, dict[str, Any]] = {
        "GET": {"parameters": in_query},
        "POST": {"requestBody": {"content": {FORM: {"schema": schema}}}},
    }

    def add(route: Route) -> Route:
        for method, description in descriptions.items():
            router.add_api_route(
                path,
                route,
                methods=[method],
                name=f"{method.lower()}{router.prefix}{path}".replace("/", "_"),
                summary=path[1:].title(),
                response_class=Response,
                responses=replies(offered),
                openapi_extra=description,
            )
        return route

    return add
