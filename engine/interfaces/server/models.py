"""The shapes of requests and replies, derived from the declarations of queries."""

from dataclasses import fields
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from ...options.base import Option, Options
from ...queries import Query
from ...results import Hit
from .bodies import Body, Name
from .settings import MAX_BATCH, MAX_TOP

_MOST = {"skip": 2**31}  # every hit can be reached, within the time limit
_LONGEST_SPARQL = 100_000


def annotation_of(option: Option) -> Any:
    """An option's type, with the server's own limits on numbers and lengths."""
    kind: Any = option.kind
    if option.choices:
        kind = Literal[option.choices]
    elif kind is str:
        kind = Annotated[str, Field(max_length=_LONGEST_SPARQL)] if option.name == "sparql" else Name
    elif kind is not bool:
        kind = Annotated[kind, Field(ge=option.least, le=option.most or _MOST.get(option.name, MAX_TOP))]
    if option.many:
        kind = Annotated[tuple[kind, ...], Field(max_length=MAX_BATCH, fail_fast=True)]
    return kind if option.required else kind | None


def body_model(name: str, options: type[Options], documents: type[Body]) -> Any:
    """A body with the fields of `documents`, and one for each option, in which null means the default."""
    declared: dict[str, Any] = {
        each.name: (annotation_of(each), Field(each.default, description=each.help))
        for each in options.public()
    }
    return create_model(name, __base__=documents, **declared)


@cache
def reply_model(query: Query[Any], **leading: Any) -> Any:
    """What `Query.row` gives. `leading` are the types of the fields that say what it is about."""
    own: dict[str, Any] = {field.name: field.type for field in fields(query.result)}
    if query.key:
        own = {query.key: list[query.result]}  # type: ignore[name-defined]
    if query.result is Hit:
        own = {"total": int} | own
    own |= {name: (own[name] | None, None) for name in query.optional}
    return create_model(f"{query.name.title()}Reply", **leading, **own)
