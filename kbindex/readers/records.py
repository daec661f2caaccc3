"""What every reader gives: batches of records, as Polars frames with the columns of their kind."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Self

import polars as pl


class RecordKind(StrEnum):
    """`page` and `target` are titles: decoded, with underscores. Categories have no namespace prefix."""

    PAGES = "pages"  # page; where these are given, they are all the pages there are
    PAGE_IDS = "page ids"  # page, page_id (UInt32)
    LINKS = "links"  # page, target
    REDIRECTS = "redirects"  # page, target (null if it leads out of the articles)
    DISAMBIGUATIONS = "disambiguations"  # page, target (null if it lists nothing)
    ANCHORS = "anchors"  # target, text; a row for each page that links to the target with that text
    NAMES = "names"  # page, text; a name besides the title
    ABSTRACTS = "abstracts"  # page, text
    TEXTS = "texts"  # page, text, anchors (the texts of its links, with an empty line between them)
    TYPES = "types"  # page, class
    CATEGORIES = "article categories"  # page, category
    BROADER = "category graph"  # category, parent
    HIDDEN_CATEGORIES = "hidden categories"  # category
    CLASSES = "classes"  # class, relation (label, parent, equivalent or Wikidata item), value
    CONCEPTS = "concepts"  # page (a user's own, keyed `<uri>`), text (the label to show)
    OWN_NAMES = "own names"  # page, text, preferred (Boolean)
    UNASSIGNABLE = "unassignable concepts"  # page
    SAME_AS = "matches"  # page, title; the concept becomes that page, if the dumps have it
    TRIPLES = "ontology triples"  # line, in N-Triples, for SPARQL
    WIKIDATA_IDS = "wikidata ids"  # page, item (UInt32: 31 for Q31); those of redirects are dropped later
    ALIASES = "aliases"  # page, text; unlike NAMES, those of a redirect do not pass to its target
    ITEM_TYPES = "wikidata types"  # page, item (its class), occupation (Boolean: P106 rather than P31)
    SUBCLASSES = "wikidata subclasses"  # item, parent (both UInt32)
    PAGE_ITEMS = "wikidata ids by page id"  # page_id, item (both UInt32)
    DESCRIPTIONS = "descriptions"  # page, text
    FACTS = "facts"  # the columns of FACT_SCHEMA
    FACT_LABELS = "labels of facts"  # iri (of a property or a unit), text; else the IRI's end is shown


# A fact has one of `target`, `item` and `value`. It is dropped if the index lacks its page, target or item.
FACT_SCHEMA = pl.Schema(
    {
        "page": pl.String,
        "property": pl.String,  # an IRI, such as http://www.wikidata.org/prop/direct/P36
        "target": pl.String,  # a title
        "item": pl.UInt32,  # the number of a Wikidata item
        "value": pl.String,  # a literal, as RDF writes it: 1952-03-11, 1952, 30528.5, Point(4.67 50.64)
        # The IRI of the value's type: XSD + date, gYearMonth, gYear or decimal, or POINT. That of a quantity
        # with a unit is the unit's, such as http://www.wikidata.org/entity/Q712226.
        "datatype": pl.String,
    }
)
XSD = "http://www.w3.org/2001/XMLSchema#"
GEO = "http://www.w3.org/2003/01/geo/wgs84_pos#"
POINT = "http://www.opengis.net/ont/geosparql#wktLiteral"  # a place on Earth, longitude first


@dataclass(frozen=True, slots=True)
class RecordBatch:
    kind: RecordKind
    frame: pl.DataFrame


@dataclass(frozen=True, slots=True)
class BadLines:
    """Lines that were skipped."""

    lines: pl.Series


@dataclass(frozen=True, slots=True)
class Summary:
    """What a reader learns about its file on the way."""

    dangling_ids: int = 0  # rows that were skipped, as they name an id that its own table lacks
    date: str | None = None


Records = Iterator[RecordBatch | BadLines | Summary]


@dataclass(frozen=True, slots=True)
class ReadOptions:
    partial: bool = False  # the files are excerpts, so a missing end mark is no fault
    chunk_bytes: int = 8 << 20
    advance: Callable[[int], None] = lambda _: None  # called with the bytes on disk of each block read
    language: str = "en"  # of the index, for files that hold several
    memory: int = 1 << 62  # the bytes that a reader may hold whole
    scratch: Path | None = None  # a folder for temporary files; by default the system's

    def without_progress(self) -> Self:
        """For reading that prepares for the file at hand. It can be stopped, but does not move the bar."""
        return replace(self, advance=lambda _: self.advance(0))


@dataclass(frozen=True, slots=True)
class DumpFile:
    """A recognised file."""

    path: Path
    kinds: frozenset[RecordKind]  # what it seems to hold, going by its beginning
    language: str | None  # None if it suits any
    read: Callable[[ReadOptions], Records] = field(compare=False)
    wiki: str | None = None  # the database of a Wikimedia dump, such as enwiki
    date: str | None = None  # YYYY-MM-DD, or YYYY-MM for a release
    date_slack: int = 0  # the days by which it may miss the date of the dump as a whole
    adds_pages: bool = True  # False if it only describes the pages that other files have
    companions: tuple[Path, ...] = ()  # other files on which its records depend
    release: Callable[[], None] = field(default=lambda: None, compare=False)  # frees what it shares with them


class Unusable(Exception):  # noqa: N818
    """A reader knows a file and has no use for it; the argument says why."""
