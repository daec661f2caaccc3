"""Wikimedia's XML dumps, whole or in shards, of any language."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from ...util.threads import in_threads
from ..mixing import language_of_wiki
from ..namespaces import ARTICLE, CATEGORY
from ..records import DumpFile, ReadOptions, RecordBatch, RecordKind, Records, Unusable
from ..streams import head
from . import wikitext
from .sql_rows import SqlTable
from .wikitext_marks import is_disambiguation, is_hidden_category
from .wikitext_titles import Site
from .xml_pages import encoding_of, page_chunks, pages_in
from .xml_wiki import WikiKnowledge, WikiShards

_KINDS = frozenset(
    {
        RecordKind.PAGES,
        RecordKind.PAGE_IDS,
        RecordKind.LINKS,
        RecordKind.REDIRECTS,
        RecordKind.DISAMBIGUATIONS,
        RecordKind.ANCHORS,
        RecordKind.TEXTS,
    }
    | {RecordKind.CATEGORIES, RecordKind.BROADER, RecordKind.HIDDEN_CATEGORIES}
)
SHARD = re.compile(r"-?p\d+p\d+|\d+(?=\.xml)")


def recognise(path: Path, beginning: bytes) -> DumpFile | None:
    """The source that a file is, if it is a MediaWiki export."""
    if re.search(r"multistream-index\d*\.txt", path.name):
        raise Unusable("the index of a multistream dump, which is read from start to end without it")
    text = _text(beginning)
    if not re.match(r"\s*(<\?xml[^>]*>\s*)?<mediawiki[\s>]", text):
        return None
    if "<logitem>" in text or (re.search(r'<text [^>]*bytes="[1-9][^>]*/>', text) and "</text>" not in text):
        raise Unusable("a dump without the pages' text, which pages-articles has")
    header = text.partition("<page>")[0]
    wiki = _first(r"<dbname>(\w+)<", header)
    # The database's name comes first, as DBpedia's chapters and the SQL tables go by it.
    language = language_of_wiki(wiki) or _first(r'xml:lang="([a-z]+)', header)
    read = partial(_read, path, _site(header, language), wiki=WikiShards([path], wiki, None))
    return DumpFile(path, _KINDS, language, read, wiki)


def joined(sources: Sequence[DumpFile], tables: Sequence[SqlTable]) -> list[DumpFile]:
    """The sources, in which the shards of an XML dump now know of each other and of `page_props`."""
    shards = [source for source in sources if RecordKind.TEXTS in source.kinds]
    named = {table.path: table.name for table in tables}
    page_props = next((source for source in sources if named.get(source.path) == "page_props"), None)
    paths = [shard.path for shard in shards]
    wiki = WikiShards(paths, shards[0].wiki if shards else None, page_props)
    needed = paths + ([page_props.path, *page_props.companions] if page_props else [])

    def join(shard: DumpFile) -> DumpFile:
        read: partial[Records] = partial(shard.read, wiki=wiki)  # type: ignore[call-arg]
        others = tuple(path for path in needed if path != shard.path)
        return replace(shard, read=read, companions=others, release=wiki.release)

    return [join(source) if source.path in paths else source for source in sources]


def superseded(sources: list[DumpFile]) -> dict[Path, str]:
    """Abstracts, and second forms of a dump, which would double the anchor counts."""
    dumps = [source.path for source in sources if RecordKind.TEXTS in source.kinds]
    dumps.sort(key=lambda path: bool(SHARD.search(path.name)))  # a whole file wins over shards
    reasons = {
        source.path: f"the wikitext of {dumps[0].name} serves instead"
        for source in sources
        if dumps and source.kinds == {RecordKind.ABSTRACTS}
    }
    by_first_page: dict[str, Path] = {}
    for path in dumps:
        title = re.search("<title>[^<]*", _text(head(path)))
        original = by_first_page.setdefault(title[0], path) if title else path
        if original != path:
            shards = [other for other in dumps if _series(other) == _series(path) != _series(original)]
            reasons |= dict.fromkeys([path, *shards], f"another form of {original.name}")
    return reasons


def _text(beginning: bytes) -> str:
    return beginning.decode(encoding_of(beginning), errors="replace")


def _series(path: Path) -> Path:
    """What the shards of one dump have in common."""
    return path.with_name(SHARD.sub("#", path.name))


def _first(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text)
    return found[1] if found else None


def _site(header: str, language: str | None) -> Site:
    listed = re.findall(r'<namespace\b([^>]*\bkey="(-?\d+)"[^>]*)>([^<]*)', header)
    names = {int(key): html.unescape(name).strip() for _, key, name in listed}
    sensitive = {int(key) for attributes, key, _ in listed if "case-sensitive" in attributes}
    if not listed and "<case>case-sensitive<" in header:
        sensitive = {ARTICLE, CATEGORY}
    return Site(language, names, frozenset(sensitive))


def _read(path: Path, site: Site, options: ReadOptions, *, wiki: WikiShards) -> Records:
    known = wiki.knowledge(site, options)
    site = replace(site, variants={key: titles.meant_by for key, titles in known.titles.items()})

    def parse(chunk: bytes) -> list[RecordBatch]:
        pages = pages_in(path, chunk, [ARTICLE, CATEGORY])
        pages = pages.with_columns(wikitext.parsed_part(pages["wikitext"], site))
        return [
            *_main_namespace(pages.filter(namespace=ARTICLE), site, known),
            *_category_pages(pages.filter(pl.col("redirect").is_null(), namespace=CATEGORY), site),
        ]

    for batches in in_threads(parse, page_chunks(path, options)):
        yield from batches


def _main_namespace(pages: pl.DataFrame, site: Site, known: WikiKnowledge) -> Iterator[RecordBatch]:
    yield RecordBatch(RecordKind.PAGES, pages.select("page"))
    yield RecordBatch(RecordKind.PAGE_IDS, pages.select("page", "page_id").drop_nulls())
    pages = pages.with_columns(pl.col("redirect").fill_null(wikitext.redirect_targets(pages["wikitext"])))
    redirects = pages.drop_nulls("redirect")
    yield RecordBatch(
        RecordKind.REDIRECTS, redirects.select("page", target=site.articles(redirects["redirect"]))
    )
    pages = pages.filter(pl.col("redirect").is_null())
    ambiguous = is_disambiguation(pages, site, known.templates)
    ambiguous |= known.lists_as_ambiguous(pages["page"])
    yield RecordBatch(RecordKind.DISAMBIGUATIONS, _senses(pages.filter(ambiguous), site))
    yield from _articles(pages.filter(~ambiguous), site)


def _articles(pages: pl.DataFrame, site: Site) -> Iterator[RecordBatch]:
    written = wikitext.links(pages)
    yield RecordBatch(RecordKind.CATEGORIES, _categories(written, site))
    links = _to_articles(written, site)
    yield RecordBatch(RecordKind.LINKS, links.select("page", "target").unique(maintain_order=True))
    anchors = (
        links.with_columns(wikitext.anchor_texts(links["text"], site))
        .drop_nulls()
        .unique(maintain_order=True)
    )
    yield RecordBatch(RecordKind.ANCHORS, anchors.select("target", "text"))
    by_page = anchors.group_by("page").agg(anchors="text").with_columns(pl.col("anchors").list.join("\n\n"))
    texts = pages.select("page", text=wikitext.running_text(pages["wikitext"], site))
    yield RecordBatch(
        RecordKind.TEXTS, texts.join(by_page, on="page", how="left", maintain_order="left").fill_null("")
    )


def _senses(pages: pl.DataFrame, site: Site) -> pl.DataFrame:
    """The links that open an item of a list, or whose target holds the name. The rest only explain."""
    openings = pl.col("wikitext").str.extract_all(rf"(?m)^[*#]+[ '\"]*{wikitext.LINK}").list.join("")
    name = pl.col("page").str.replace(r"_\([^()]*\)$", "").str.to_lowercase()
    holds_name = pl.col("target").str.to_lowercase().str.contains(name, literal=True)
    senses = [
        _to_articles(wikitext.links(pages.with_columns(openings)), site),
        _to_articles(wikitext.links(pages), site).filter(holds_name),
    ]
    listed = pl.concat(senses).select("page", "target").unique(maintain_order=True)
    return pages.select("page").join(listed, on="page", how="left", maintain_order="left_right")


def _category_pages(pages: pl.DataFrame, site: Site) -> Iterator[RecordBatch]:
    pages = pages.with_columns(pl.col("page").str.replace("^[^:]*:", ""))
    parents = _categories(wikitext.links(pages), site)
    yield RecordBatch(RecordKind.BROADER, parents.select(category="page", parent="category"))
    yield RecordBatch(
        RecordKind.HIDDEN_CATEGORIES, pages.filter(is_hidden_category()).select(category="page")
    )


def _to_articles(links: pl.DataFrame, site: Site) -> pl.DataFrame:
    return links.with_columns(target=site.articles(links["target"])).drop_nulls("target")


def _categories(links: pl.DataFrame, site: Site) -> pl.DataFrame:
    prefixed = links.filter(pl.col("target").str.contains(":", literal=True))
    members = prefixed.select("page", category=site.categories(prefixed["target"]))
    return members.drop_nulls().unique(maintain_order=True)
