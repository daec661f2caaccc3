"""Choose a view, and render it as a page, a part of one, or a file. Workers run this."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kbindex.errors import CorpusError, KbindexError, QueryError

from ....engine import Engine
from ....render.html import page
from ....render.tables import write_table
from ..answers import ServedEngine
from . import corpus, entities, texts
from .addresses import Addresses
from .screens import Screen, Visit

HTML = "text/html"
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_ARGUMENT = re.compile(r"`(\w+)=([^`]*)`")


@dataclass(frozen=True, slots=True)
class PageView:
    template: str
    title: str
    fill: Callable[[Engine, Visit, Screen], None]


@dataclass(frozen=True, slots=True)
class PageReply:
    status: int
    content: bytes
    media_type: str = HTML
    file_name: str = ""


VIEWS = {
    **{name: PageView("text", "Text", texts.one_text) for name in texts.ANALYSES},
    "compare": PageView("compare", "Compare", texts.two_texts),
    "entity": PageView("entity", "Entities", entities.entity),
    "members": PageView("members", "Entities", entities.members),
    "names": PageView("names", "Names", entities.names),
    "search": PageView("search", "Search", corpus.search),
    "collection": PageView("collection", "Collection", corpus.collection),
    "clusters": PageView("clusters", "Clusters", corpus.clusters),
}


def answer(engine: Engine, visit: Visit) -> PageReply:
    view, form = VIEWS[visit.site.path], visit.site.get("download")
    screen = Screen(view.title)
    try:
        view.fill(engine, visit, screen)
        if form:
            return _file(view, screen, form)
    except CorpusError:  # the server asks again if the corpus has just been reindexed
        raise
    except KbindexError as error:
        served = engine.served_corpus if isinstance(engine, ServedEngine) else None
        message = for_visitors(str(error), engine.index.folder, served.folder if served else None)
        return PageReply(400, _page(view.template, screen, visit.site, message))
    return PageReply(
        404 if "offers" in screen.fields and view.template == "entity" else 200,
        _page(view.template, screen, visit.site),
    )


def refusal(site: Addresses, status: int, message: str) -> PageReply:
    """A page for a request that no view has seen."""
    screen = Screen("Not shown", {"needs_token": status == 401})
    return PageReply(status, _page("refusal", screen, site, message))


def for_visitors(message: str, index: object, corpus: object) -> str:
    """A message as a sentence, without the server's folders or Python's spelling of options."""
    for folder, name in (corpus, "the collection"), (index, "the index"):
        if folder:
            message = re.sub(
                rf"(^|(?<= of )|(?<= in )){re.escape(str(folder))}(?![\w.-])[^\s:;]*", name, message
            )
    message = _ARGUMENT.sub(lambda found: f"“{found[1]}{'=' if found[2] else ''}{found[2]}”", message)
    return message[:1].upper() + message[1:] + "." * (message[-1:] not in ".?")


def _page(template: str, screen: Screen, site: Addresses | None, error: str = "") -> bytes:
    return page(template, screen.title, site, error, screen.fields).encode()


def _file(view: PageView, screen: Screen, form: str) -> PageReply:
    """The whole of a view, in a file that needs no server and holds no token."""
    if form == "html":
        return PageReply(200, _page(view.template, screen, None), HTML, f"kbindex-{view.template}.html")
    if form != "xlsx" or screen.table is None:
        raise QueryError("this view has nothing to download in that format")
    with TemporaryDirectory(prefix="kbindex-") as folder:
        write_table(path := Path(folder, f"kbindex-{view.template}.xlsx"), screen.table)
        return PageReply(200, path.read_bytes(), _WORKBOOK, path.name)
