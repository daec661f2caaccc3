"""Wikimedia's SQL tables. They name pages by id, so a wiki's tables are read with each other's help."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import numpy as np
import polars as pl

from ...errors import DumpError
from ...util.arrays import Array
from ...util.threads import in_threads
from ..mixing import language_of_wiki
from ..namespaces import ARTICLE, CATEGORY
from ..records import BadLines, DumpFile, ReadOptions, RecordBatch, RecordKind, Records, Summary, Unusable
from .sql_ids import DANGLING, Pages, Titles, is_garbled, load_pages, load_targets
from .sql_rows import SqlTable, declared_table

Loaded = TypeVar("Loaded")

# For each table, in the order of reading: what it gives, and the columns that it needs in each layout.
_TABLES: dict[str, tuple[set[RecordKind], list[str]]] = {
    "page": ({RecordKind.PAGES, RecordKind.PAGE_IDS}, ["page_id page_namespace page_title page_is_redirect"]),
    "linktarget": (set(), ["lt_id lt_namespace lt_title"]),
    "page_props": (
        {RecordKind.DISAMBIGUATIONS, RecordKind.HIDDEN_CATEGORIES, RecordKind.PAGE_ITEMS},
        ["pp_page pp_propname"],
    ),
    "redirect": ({RecordKind.REDIRECTS}, ["rd_from rd_namespace rd_title"]),
    "pagelinks": ({RecordKind.LINKS}, ["pl_from pl_namespace pl_title", "pl_from pl_target_id"]),
    "categorylinks": ({RecordKind.CATEGORIES, RecordKind.BROADER}, ["cl_from cl_to", "cl_from cl_target_id"]),
}
_PROPERTIES = ["disambiguation", "hiddencat", "wikibase_item"]
_COMPLETION_DAYS = 7  # the tables of one run are dumped within this time
_BATCH = 1 << 19


def recognise(path: Path, head: bytes) -> SqlTable | None:
    """The table that a file holds, if it is a mysqldump."""
    table = declared_table(path, head)
    if table is None:
        return None
    if table.name not in _TABLES:
        raise Unusable(f"no feature uses the {table.name} table")
    _, layouts = _TABLES[table.name]
    lacking = [set(layout.split()) - set(table.columns) for layout in layouts]
    if all(lacking):
        raise DumpError(
            f"{path}: a {table.name} table without {', '.join(sorted(lacking[-1]))} "
            "is of a layout that this kbindex does not know; upgrade kbindex, or use an earlier dump"
        )
    return table


def sources(found: list[SqlTable], has_page_ids: bool = False) -> list[DumpFile]:
    """The tables of one wiki, in an order that reads first those that others need.

    Where another file gives the pages' ids, `page_props` needs no `page` to give their Wikidata ids.
    """
    tables: dict[str, SqlTable] = {}
    for table in found:
        if (first := tables.setdefault(table.name, table)) is not table:
            raise DumpError(f"{first.path} and {table.path} are both {table.name} tables; give only one")
    wiki = _Wiki(tables, has_page_ids)
    return [wiki.source(tables[name]) for name in _TABLES if name in tables]


def _companions(table: SqlTable) -> tuple[list[str], list[str]]:
    """The tables that this one cannot do without, and those that it uses if they are given."""
    needed, optional = ["page"] * (table.name != "page"), []
    if table.name == "pagelinks":
        needed.append("redirect")
        optional.append("page_props")
    if {"pl_target_id", "cl_target_id"} & set(table.columns):
        (optional if {"pl_title", "cl_to"} & set(table.columns) else needed).append("linktarget")
    return needed, optional


class _Wiki:
    """Reads each table, and holds what their readers share, which is loaded on first use."""

    def __init__(self, tables: dict[str, SqlTable], has_page_ids: bool) -> None:
        self._tables = tables
        self._only_items = has_page_ids and set(tables) == {"page_props"}
        self._loaded: dict[str, Any] = {}
        self._lock = RLock()

    def source(self, table: SqlTable) -> DumpFile:
        needed, optional = ([], []) if self._only_items else _companions(table)
        if missing := [name for name in needed if name not in self._tables]:
            files = ", ".join(f"{name}.sql.gz" for name in missing)
            raise DumpError(
                f"{table.path}: cannot be read without other tables of its dump; "
                f"add {files}, or leave this file out"
            )
        kinds = {RecordKind.PAGE_ITEMS} if self._only_items else _TABLES[table.name][0]
        return DumpFile(
            table.path,
            frozenset(kinds),
            language_of_wiki(table.wiki),
            partial(self._read, table),
            wiki=table.wiki,
            date_slack=_COMPLETION_DAYS,
            companions=tuple(self._tables[name].path for name in needed + optional if name in self._tables),
            release=self._loaded.clear,
        )

    def _read(self, table: SqlTable, options: ReadOptions) -> Records:
        readers = {
            "page": self._page,
            "linktarget": self._linktarget,
            "page_props": self._page_props,
            "redirect": self._redirect,
            "pagelinks": self._pagelinks,
            "categorylinks": self._categorylinks,
        }
        yield from readers[table.name](table, options)
        yield Summary(date=table.completed)

    def _once(
        self, name: str, load: Callable[[SqlTable, ReadOptions], Loaded], options: ReadOptions
    ) -> Loaded:
        with self._lock:
            if name not in self._loaded:
                self._loaded[name] = load(self._tables[name], options)
            loaded: Loaded = self._loaded[name]
            return loaded

    def _pages(self, options: ReadOptions) -> Pages:
        return self._once("page", load_pages, options)

    def _targets(self, options: ReadOptions) -> Titles:
        pages = self._pages(options.without_progress())
        return self._once("linktarget", lambda table, how: load_targets(table, pages, how), options)

    def _properties(self, options: ReadOptions) -> pl.DataFrame:
        return self._once("page_props", _load_properties, options)

    def _page(self, _: SqlTable, options: ReadOptions) -> Records:
        pages = self._pages(options)
        yield BadLines(pages.bad)
        frame = pl.DataFrame({"page": pages.titles, "page_id": pages.ids, "namespace": pages.namespaces})
        for part in frame.iter_slices(_BATCH):
            articles = part.filter(namespace=ARTICLE).drop("namespace")
            yield RecordBatch(RecordKind.PAGES, articles.select("page"))
            yield RecordBatch(RecordKind.PAGE_IDS, articles)

    def _linktarget(self, _: SqlTable, options: ReadOptions) -> Records:
        yield BadLines(self._targets(options).bad)

    def _having(self, name: str, options: ReadOptions) -> Array:
        """The rows of the pages that have a property."""
        if "page_props" not in self._tables:
            return np.empty(0, np.uint32)
        ids = self._properties(options).filter(pp_propname=name)["pp_page"]
        return self._pages(options.without_progress()).rows[ids]

    def _page_props(self, _: SqlTable, options: ReadOptions) -> Records:
        ids = self._properties(options).select(
            page_id=pl.col("pp_page").cast(pl.UInt32, strict=False), item="item"
        )
        yield RecordBatch(RecordKind.PAGE_ITEMS, ids.drop_nulls().filter(pl.col("page_id") > 0))
        if self._only_items:
            return
        pages = self._pages(options.without_progress())
        ambiguous, hidden = self._having("disambiguation", options), self._having("hiddencat", options)
        yield RecordBatch(RecordKind.DISAMBIGUATIONS, _leading_nowhere(pages.of(ambiguous, ARTICLE)))
        yield RecordBatch(
            RecordKind.HIDDEN_CATEGORIES, pages.of(hidden, CATEGORY).drop_nulls().to_frame("category")
        )
        yield _dangling(np.append(ambiguous, hidden))

    def _redirect(self, table: SqlTable, options: ReadOptions) -> Records:
        pages = self._pages(options.without_progress())
        unlisted = pages.is_redirect.copy()
        wanted = _schema("rd_from rd_namespace", "rd_title rd_interwiki")
        for frame in in_threads(partial(table.rows, wanted=wanted), table.chunks(options)):
            rows = pages.rows[frame["rd_from"]]
            unlisted[rows] = False
            inside = (pl.col("rd_namespace") == ARTICLE) & pl.col("rd_interwiki").is_null()
            frame = frame.select(page=pages.of(rows, ARTICLE), target=pl.when(inside).then("rd_title"))
            garbled = is_garbled(frame["target"])
            yield BadLines(frame["target"].filter(garbled))
            frame = frame.with_columns(frame["target"].set(garbled, None))
            yield RecordBatch(RecordKind.REDIRECTS, frame.drop_nulls("page"))
            yield _dangling(rows)
        # Old dumps lack the rows of some redirects, which are still no articles.
        yield RecordBatch(RecordKind.REDIRECTS, _leading_nowhere(pages.of(np.flatnonzero(unlisted), ARTICLE)))

    def _pagelinks(self, table: SqlTable, options: ReadOptions) -> Records:
        pages, targets = self._pages(options.without_progress()), self._targets_of(table, options)
        is_article = (pages.namespaces == ARTICLE) & ~pages.is_redirect
        is_ambiguous = np.zeros_like(is_article)
        is_ambiguous[self._having("disambiguation", options.without_progress())] = True
        wanted = _schema("pl_from pl_namespace pl_target_id", "pl_title")

        def parse(chunk: bytes) -> Records:
            frame = table.rows(chunk, wanted)
            rows = pages.rows[frame["pl_from"]]
            yield _dangling(rows)
            kept = is_article[rows]
            frame, rows = frame.filter(kept), rows[kept]
            titles, faults = _link_targets(frame["pl_title"], frame["pl_target_id"], targets, ARTICLE)
            yield from faults
            elsewhere = frame["pl_title"].is_not_null() & frame["pl_namespace"].ne_missing(ARTICLE)
            links = pl.DataFrame({"page": pages.titles.gather(rows), "target": titles.set(elsewhere, None)})
            yield RecordBatch(RecordKind.LINKS, links.filter(~is_ambiguous[rows]))
            yield RecordBatch(RecordKind.DISAMBIGUATIONS, links.filter(is_ambiguous[rows]).drop_nulls())

        return _parsed(parse, table.chunks(options))

    def _categorylinks(self, table: SqlTable, options: ReadOptions) -> Records:
        pages, targets = self._pages(options.without_progress()), self._targets_of(table, options)

        def parse(chunk: bytes) -> Records:
            frame = table.rows(chunk, _schema("cl_from cl_target_id", "cl_to"))
            rows = pages.rows[frame["cl_from"]]
            yield _dangling(rows)
            names, faults = _link_targets(frame["cl_to"], frame["cl_target_id"], targets, CATEGORY)
            yield from faults
            members = pl.DataFrame({"page": pages.of(rows, ARTICLE), "category": names})
            yield RecordBatch(RecordKind.CATEGORIES, members.drop_nulls())
            edges = pl.DataFrame({"category": pages.of(rows, CATEGORY), "parent": names})
            yield RecordBatch(RecordKind.BROADER, edges.drop_nulls())

        return _parsed(parse, table.chunks(options))

    def _targets_of(self, table: SqlTable, options: ReadOptions) -> Titles | None:
        by_id = "linktarget" in self._tables and any(name.endswith("_target_id") for name in table.columns)
        return self._targets(options.without_progress()) if by_id else None


def _schema(numbers: str, texts: str) -> dict[str, type[pl.DataType]]:
    return {**dict.fromkeys(numbers.split(), pl.Int64), **dict.fromkeys(texts.split(), pl.String)}


def _parsed(parse: Callable[[bytes], Records], content: Iterator[bytes]) -> Records:
    for records in in_threads(lambda chunk: list(parse(chunk)), content):
        yield from records


def _load_properties(table: SqlTable, options: ReadOptions) -> pl.DataFrame:
    def parse(chunk: bytes) -> pl.DataFrame:
        frame = table.rows(chunk, _schema("pp_page", "pp_propname pp_value"))
        name = pl.col("pp_propname")
        number = pl.col("pp_value").str.strip_chars_start("Qq").cast(pl.UInt32, strict=False)
        return frame.filter(name.is_in(_PROPERTIES)).select(
            "pp_page", name.cast(pl.Enum(_PROPERTIES)), item=pl.when(name == "wikibase_item").then(number)
        )

    return pl.concat(in_threads(parse, table.chunks(options)))


def _dangling(rows: Array) -> Summary:
    return Summary(dangling_ids=int(np.count_nonzero(rows == DANGLING)))


def _leading_nowhere(pages: pl.Series) -> pl.DataFrame:
    return pages.drop_nulls().to_frame("page").with_columns(target=pl.lit(None, pl.String))


def _link_targets(
    titles: pl.Series, ids: pl.Series, targets: Titles | None, namespace: int
) -> tuple[pl.Series, list[BadLines | Summary]]:
    """Each row's own title, or else that of its id. While a wiki changes layout, either can be unfilled."""
    by_id, garbled = titles.is_null(), is_garbled(titles)
    bad, titles = BadLines(titles.filter(garbled)), titles.set(garbled, None)
    if targets is None:
        return titles, [bad, Summary(dangling_ids=int(by_id.sum()))]
    rows = targets.rows[ids]
    return targets.of(rows, namespace).zip_with(by_id, titles), [bad, _dangling(rows[by_id.to_numpy()])]
