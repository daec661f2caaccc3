"""The pages in a MediaWiki XML export.

Every `<` in it begins a tag, so pages are cut out by string search, with no object for each element.
"""

import codecs
import html
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import polars as pl

from ...errors import DumpError
from ..records import ReadOptions
from ..streams import blocks, pieces
from .wikitext_titles import ENTITY, decoded

_PAGE_END = b"</page>"
_NAMESPACE = re.compile(rb"<ns>(-?\d+)</ns>")


def encoding_of(beginning: bytes) -> str:
    """UTF-8, or UTF-16 if a Windows tool saved the file. XML begins with an ASCII character, as JSON does."""
    return json.detect_encoding(beginning)


def _as_utf8(path: Path, options: ReadOptions) -> Iterator[bytes]:
    content = blocks(path, options)
    first = next(content, b"")
    whole, encoding = chain([first], content), encoding_of(first)
    try:
        yield from whole if "utf-8" in encoding else map(str.encode, codecs.iterdecode(whole, encoding))
    except UnicodeError as error:
        raise _undecodable(path, encoding) from error


def _undecodable(path: Path, encoding: str) -> DumpError:
    return DumpError(f"{path}: damaged (bytes that are not {encoding.upper()}); download or copy it again")


def page_chunks(path: Path, options: ReadOptions) -> Iterator[bytes]:
    """Runs of whole pages. Raises if the file turns out to have lost its end, or to have no page."""
    rest, any_page = b"", False
    for chunk in pieces(path, _as_utf8(path, options), _PAGE_END):
        if chunk.endswith(_PAGE_END):
            any_page = True
            yield chunk
        else:
            rest = chunk
    if not rest.rstrip().endswith(b"</mediawiki>") or b"<page>" in rest:
        raise DumpError(
            f"{path}: cut short, as a closing tag is missing at its end; download or copy it again"
        )
    if not any_page:
        raise DumpError(f"{path}: the export holds no page; give a pages-articles file")


def pages_in(path: Path, chunk: bytes, namespaces: Sequence[int]) -> pl.DataFrame:
    """`page` (with its prefix), `namespace`, `page_id`, `redirect`, and the last revision's `wikitext`."""
    wanted = [page for page in chunk.split(_PAGE_END)[:-1] if _may_be_in(page, namespaces)]
    try:
        pages = pl.Series(wanted, dtype=pl.Binary).cast(pl.String)
    except pl.exceptions.PolarsError as error:
        raise _undecodable(path, "UTF-8") from error
    head = pages.str.extract(r"(?s)<page>(.*?)(?:<revision>|\z)")
    about, text = _around(pages.str.split("<revision>").list.last(), "<text")
    attributes, content = _around(text, ">")
    wikitext, after = _around(content, "<")
    model = about.str.extract("<model>([^<]*)").fill_null("wikitext")
    frame = pl.DataFrame(
        {
            "page": _unescaped(head.str.extract("<title>([^<]+)</title>")).str.replace_all(" ", "_"),
            "namespace": head.str.extract("<ns>([^<]+)</ns>").cast(pl.Int32, strict=False),
            "page_id": head.str.extract("<id>([^<]+)</id>").cast(pl.UInt32, strict=False),
            "redirect": _unescaped(head.str.extract('<redirect title="([^"]*)"')),
            "wikitext": _unescaped(wikitext.set(model != "wikitext", None).fill_null("")),
        }
    )
    closed = (attributes.str.ends_with("/") | after.str.starts_with("/text>")).fill_null(True)
    whole = closed & (pages.str.count_matches("<page>", literal=True) == 1)
    broken = frame.filter(~whole | pl.col("page").is_null() | pl.col("namespace").is_null())
    if broken.height:
        where = f"the page {title}" if (title := broken["page"][0]) else "a page"
        raise DumpError(f"{path}: damaged (a tag is missing in {where}); download or copy it again")
    return frame


def _may_be_in(page: bytes, namespaces: Sequence[int]) -> bool:
    """A damaged page is kept too, so that it is reported."""
    found = _NAMESPACE.search(page)
    return not found or int(found[1]) in namespaces or page.find(b"<page>", found.end()) >= 0


def _around(texts: pl.Series, mark: str) -> list[pl.Series]:
    """What comes before the first mark, and what comes after it."""
    return texts.str.splitn(mark, 2).struct.unnest().get_columns()


def _unescaped(texts: pl.Series) -> pl.Series:
    return decoded(texts, ENTITY, html.unescape)
