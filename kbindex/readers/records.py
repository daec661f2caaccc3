"""What every reader gives: batches of records, as Polars frames with the columns of their kind."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import polars as pl


class Kind(StrEnum):
    """`page` and `target` are titles: decoded, with underscores. Categories have no namespace prefix."""

    PAGES = "pages"  # page; where these are given, they are all the pages there are
    PAGE_IDS = "page ids"  # page, page_id (UInt32)
    LINKS = "links"  # page, target
    REDIRECTS = "redirects"  # page, target (null if it leads out of the articles)
    DISAMBIGUATIONS = "disambiguations"  # page, target (null if it lists nothing)
    ANCHORS = "anchors"  # target, text; a row for each page that links to the target with that text
    NAMES = "names"  # page, text; a name besides the title
    ABSTRACTS = "abstracts"  # page, text
    TYPES = "types"  # page, class
    CATEGORIES = "article categories"  # page, category
    BROADER = "category graph"  # category, parent
    CLASSES = "classes"  # class, relation (label, parent or equivalent), value
    TRIPLES = "ontology triples"  # line, in N-Triples, for SPARQL


@dataclass(frozen=True, slots=True)
class Batch:
    kind: Kind
    frame: pl.DataFrame


@dataclass(frozen=True, slots=True)
class BadLines:
    """Lines that were skipped."""

    lines: pl.Series


Records = Iterator[Batch | BadLines]


@dataclass(frozen=True, slots=True)
class ReadOptions:
    partial: bool = False  # the files are excerpts, so a missing end mark is no fault
    chunk_bytes: int = 8 << 20
    advance: Callable[[int], None] = lambda _: None  # told of each stretch of input read, in bytes on disk


@dataclass(frozen=True, slots=True)
class Source:
    """A recognised file."""

    path: Path
    kinds: frozenset[Kind]  # what it seems to hold, going by its beginning
    language: str | None  # None if it suits any
    read: Callable[[ReadOptions], Records] = field(compare=False)


class Unusable(Exception):  # noqa: N818
    """A reader knows a file and has no use for it; the argument says why."""
