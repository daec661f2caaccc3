"""Choose a view, and render it as a page, a part of one, or a file. Workers run this."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from kbindex.errors import CorpusError, KbindexError, QueryError

from ....engine import Engine
from ....render.html import page
from ....render.tables import write_table
from . import corpus, entities, texts
from .addresses import Addresses
from .clusters import NOT_YET
from .held import GivenText
from .messages import for_visitors
from .screens import Screen, Visit

HTML = "text/html"
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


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
    "map": PageView("map", "Map", corpus.cluster_map),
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
        message = for_visitors(str(error), visit.settings)
        return PageReply(400, _page(view.template, screen, visit.site, message))
    return PageReply(
        404 if "offers" in screen.fields and view.template == "entity" else 200,
        _page(view.template, screen, visit.site),
    )


def refusal(site: Addresses, status: int, message: str) -> PageReply:
    """A page for a request that no view has seen."""
    screen = Screen("Not ready yet" if status == NOT_YET else "This cannot be shown")
    screen.fields["needs_token"] = status == 401
    return PageReply(status, _page("refusal", screen, site, message))


def form_again(site: Addresses, status: int, message: str, typed: dict[str, GivenText]) -> PageReply:
    """A form that was turned away, with whatever was typed in it."""
    view = VIEWS[site.path]
    if view.template not in ("text", "compare"):
        return refusal(site, status, message)
    screen = Screen(view.title, {"typed": typed, "needs_column": texts.COLUMN_BOX in message})
    return PageReply(status, _page(view.template, screen, site, message))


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
