"""The views of one text, and of two that are compared."""

import re
from collections.abc import Callable
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Any

from kbindex.errors import DocumentError, QueryError

from ....corpus.methods.base import viewer_of
from ....documents import Failure, read_documents
from ....engine import Engine
from ....options.similarity import DEFAULT_METHOD, GraphSettings
from ....results.similarity import Match
from ....results.tables import table_of
from ...comparison import Comparison
from ..answers import open_corpus
from .held import GivenText
from .screens import Screen, Visit, given_text, stored_record

ANALYSES: dict[str, Callable[[Engine, str, Visit], Any]] = {
    "entities": lambda engine, text, visit: engine.link(text, unknown=True),
    "keyphrases": lambda engine, text, visit: engine.keyphrases(text),
    "subjects": lambda engine, text, visit: engine.subjects(text, model=visit.settings.model),
    "topics": lambda engine, text, visit: engine.topics(text),
    "graph": lambda engine, text, visit: engine.graph(text),
}
COLUMN_BOX = "the box “Column of the text”"
_NO_COLUMN = re.compile(r"(no header row names|no text in the field) [^;:]+")
_SIDES = {"a": "First text", "b": "Second text"}


def one_text(engine: Engine, visit: Visit, screen: Screen) -> None:
    """A pasted text or a stored document, under one analysis. As a file, it has them all."""
    site, fields = visit.site, screen.fields
    if (given := given_text(engine, visit)) is None:
        return
    fields.update(given=given, place=(visit.number("start", 0), visit.number("end", 0)))
    if stored := site.get("id"):
        fields["record"] = stored_record(engine, stored)
        if site.path == "entities":  # with the corpus's own names, as its counts and filters go by those
            engine = Engine(viewer_of(open_corpus(engine)).index)
    screen.title = f"{site.path.capitalize()} of {given.name or _opening(given.text)}"
    found = {site.path: ANALYSES[site.path](engine, given.text, visit)}
    if site.get("download") == "html":
        screen.title = given.name or _opening(given.text)
        found = {
            name: found.get(name) or _if_able(analyse, engine, given, visit)
            for name, analyse in ANALYSES.items()
        }
    fields["found"] = {name: each for name, each in found.items() if each is not None}
    if visit.is_download:
        own = found[site.path] or ()
        screen.table = table_of(own if isinstance(own, tuple) else [own])


def two_texts(engine: Engine, visit: Visit, screen: Screen) -> None:
    method = visit.site.get("method", DEFAULT_METHOD)
    sides: dict[str, GivenText | None] = {}
    screen.fields["typed"] = sides
    for side in _SIDES:
        sides[side] = given_text(engine, visit, side)
    a, b = sides.values()
    if a and b:
        names = a.name or _SIDES["a"], b.name or _SIDES["b"]
        found = Comparison.of(engine, names, (a.text, b.text), method, GraphSettings())
        screen.title = f"{a.name or _opening(a.text)} beside {b.name or _opening(b.text)}"
        screen.fields["found"] = found
        if visit.is_download and found.result.explanation:
            screen.table = table_of(found.result.explanation.matches, Match)


def uploaded_text(engine: Engine, name: str, content: bytes, column: str) -> GivenText:
    """A file in any format that we read. The documents of a table or a mailbox are joined."""
    name = PurePath(name.replace("\\", "/")).name[-200:]
    suffixes = "".join(suffix for suffix in PurePath(name).suffixes[-2:] if suffix[1:].isalnum())
    with TemporaryDirectory(prefix="kbindex-") as folder:
        path = Path(folder, f"upload{suffixes[-20:]}")
        path.write_bytes(content)
        texts, faults = [], []
        for record in read_documents(path, text_field=column or "text"):
            if isinstance(record, Failure):
                message = f"{record.id}: {record.error}".replace(str(path), name).replace(path.name, name)
                if found := _NO_COLUMN.search(message):
                    message = f"{message[: found.end()]}; fill in {COLUMN_BOX}, and choose the file again"
                faults.append(message)
            else:
                texts.append(record.text)
    if not any(map(str.strip, texts)):
        if faults:
            raise DocumentError(faults[0])
        raise DocumentError(f"{name} has no text; if it is a scan, run it through OCR first")
    return GivenText("\n\n".join(texts), f"{name} (in part)" if faults else name)


def _if_able(
    analyse: Callable[[Engine, str, Visit], Any], engine: Engine, given: GivenText, visit: Visit
) -> Any:
    try:
        return analyse(engine, given.text, visit)
    except QueryError:  # an index may lack what an analysis needs, such as categories
        return None


def _opening(text: str) -> str:
    return f"“{shorten(text[:200], 40, placeholder='…')}”"
