"""What the API gives: the shapes that OpenAPI declares, and the reply to an error."""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from fastapi import Response
from pydantic import BaseModel

from ... import results
from ...documents.records import Failure
from ...results.json_lines import json_line

Row = TypeVar("Row")


def json_reply(line: str, status: int = 200) -> Response:
    return Response(line, status, media_type="application/json")


def error_reply(status: int, message: str) -> Response:
    reply = json_reply(json_line(Error(" ".join(message.split()))), status)
    if status == 401:
        reply.headers["WWW-Authenticate"] = "Bearer"
    if status == 429:
        reply.headers["Retry-After"] = "1"
    return reply


@dataclass(frozen=True)
class Error:
    error: str


@dataclass(frozen=True)
class Health:
    workers: int  # that are ready or at work
    waiting: int  # requests
    status: Literal["ok", "degraded", "failing"]
    problems: list[str]  # each with its fix
    index: str | None  # the fingerprint of the one that answers
    corpus_index: str | None  # that of the one that search uses


@dataclass(frozen=True)
class StoredText:
    id: str | int
    text: str
    pages: tuple[int, ...]  # the offset at which each starts
    fields: dict[str, Any]


@dataclass(frozen=True)
class DuplicateGroups:
    groups: tuple[results.DuplicateGroup, ...]


class Results(BaseModel, Generic[Row]):
    results: list[Row | Failure]


@dataclass(frozen=True)
class InfoReply(results.Info):
    entities: int
    links: int
    redirects: int
    names: int
    classes: int
    categories: int
