"""What a view is given, and what it gives."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import orjson

from kbindex.errors import DocumentError, QueryError

from ....corpus.methods.base import viewer_of
from ....corpus.search.titles import title_of
from ....corpus.search.views import CorpusView
from ....documents.records import Record
from ....engine import Engine
from ....results.flat import FlatTable
from ...sample import sample_folder
from ..answers import open_corpus
from ..settings import Settings
from .addresses import Addresses, source_names
from .clusters import PackedClusters
from .held import HOURS_HELD, GivenText

MOST_IN_FILE = 1000  # rows of a list that has pages


@dataclass(frozen=True, slots=True)
class Visit:
    site: Addresses
    held: dict[str, GivenText]  # the texts that its address refers to, by their keys
    settings: Settings
    clusters: PackedClusters | None = None  # once a worker has asked for them

    @property
    def is_download(self) -> bool:
        return bool(self.site.get("download"))

    def number(self, name: str, default: int) -> int:
        given = self.site.get(name, str(default))
        if not (given.isascii() and given.removeprefix("-").isdigit() and len(given) < 10):
            raise QueryError(f"the address has {name}={given}, which is no whole number; correct it")
        return int(given)

    def page(self, size: int) -> tuple[int, int]:
        """How many rows to pass over, and how many to give. A file has all the pages."""
        return (0, MOST_IN_FILE) if self.is_download else ((max(self.number("page", 1), 1) - 1) * size, size)


@dataclass(slots=True)
class Screen:
    """A view fills this in as it goes, so that after an error the page still has its form."""

    title: str
    fields: dict[str, Any] = field(default_factory=dict)  # for its template
    table: FlatTable | None = None  # what it gives as a workbook


def given_text(engine: Engine, visit: Visit, name: str = "text") -> GivenText | None:
    typed, key, example, stored = map(visit.site.get, source_names(name))
    if key:
        if key not in visit.held:
            raise QueryError(
                f"the server no longer holds this text, as it keeps one for {HOURS_HELD} hours and forgets "
                "it on a restart; give the text again"
            )
        return visit.held[key]
    if example:
        if example not in (texts := _examples()):
            raise QueryError(f"there is no example called {example!r}; choose one below")
        return GivenText(texts[example], f"Example: {example.replace('-', ' ')}")
    if stored:
        record = stored_record(engine, stored)
        return GivenText(record.text, title_of(record) or stored)
    return GivenText(typed) if typed.strip() else None


def stored_record(engine: Engine, name: str) -> Record:
    try:
        return open_corpus(engine).show(name)
    except DocumentError:
        raise DocumentError(f"the collection has no document {name!r}; it may have been removed") from None


def _examples() -> dict[str, str]:
    lines = (sample_folder() / "texts.jsonl").read_bytes().splitlines()
    return {row["id"]: row["text"] for row in map(orjson.loads, lines)}


def viewing(engine: Engine) -> AbstractContextManager[CorpusView]:
    return viewer_of(open_corpus(engine)).open()
