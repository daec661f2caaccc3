"""The pages in a MediaWiki XML export.

Every `<` in it begins a tag, so pages are cut out by string search, with no object for each element.
"""

import html
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from ...errors import DumpError
from ..records import ReadOptions
from ..streams import chunks
from .wikitext_titles import ENTITY, decoded

_PAGE_END = "</page>"


def page_chunks(path: Path, options: ReadOptions) -> Iterator[bytes]:
    """Runs of whole pages. Raises if the file turns out to have lost its end, or to have no page."""
    end, rest, any_page = _PAGE_END.encode(), b"", False
    for chunk in chunks(path, options, end):
        if chunk.endswith(end):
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


def pages_in(path: Path, chunk: bytes) -> pl.DataFrame:
    """`page` (with its prefix), `namespace`, `page_id`, `redirect`, and the last revision's `wikitext`."""
    try:
        pages = pl.Series([chunk.decode()]).str.split(_PAGE_END)[0].head(-1)
    except UnicodeDecodeError as error:
        raise DumpError(f"{path}: damaged (bytes that are not UTF-8); download or copy it again") from error
    head = _around(_around(pages, "<page>")[1], "<revision>")[0]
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


def _around(texts: pl.Series, mark: str) -> list[pl.Series]:
    """What comes before the first mark, and what comes after it."""
    return texts.str.splitn(mark, 2).struct.unnest().get_columns()


def _unescaped(texts: pl.Series) -> pl.Series:
    return decoded(texts, ENTITY, html.unescape)
