"""Decide, before any long work, what each given file is and whether they can make an index."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import DumpError
from ..store.manifest import Input
from ..store.publish import belongs_to_index
from . import mixing
from .dbpedia import datasets as dbpedia
from .dbpedia import ontology
from .mediawiki import sql, xml_dump
from .mediawiki.sql_rows import SqlTable
from .records import DumpFile, RecordKind, Unusable
from .streams import HEAD_BYTES, head
from .vocabulary import names_table
from .vocabulary import skos as vocabulary
from .wikidata import dump as wikidata

Recogniser = Callable[[Path, bytes], DumpFile | SqlTable | None]

_RECOGNISERS: list[Recogniser] = [
    sql.recognise,
    xml_dump.recognise,
    wikidata.recognise,
    dbpedia.recognise,
    ontology.recognise,
    vocabulary.recognise,
    names_table.recognise,
]
_OTHER_ARCHIVES = (b"PK\x03\x04", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd")


@dataclass(frozen=True, slots=True)
class Survey:
    """What the given files were taken for."""

    sources: list[DumpFile]
    ignored: dict[Path, str]  # with the reason
    language: str

    def notes(self, inputs: Sequence[Input]) -> list[str]:
        """What is odd about the sources as a whole, once each has been read."""
        notes = mixing.date_notes(zip(self.sources, (read.date for read in inputs), strict=True))
        notes += [
            f"{read.dangling_ids:,} rows of {read.name} name ids that other tables lack, and were left out"
            for read in inputs
            if read.dangling_ids
        ]
        notes += [
            f"no item of {read.name} has a page in {source.wiki}"
            for source, read in zip(self.sources, inputs, strict=True)
            if RecordKind.ITEM_TYPES in source.kinds and RecordKind.WIKIDATA_IDS not in read.rows
        ]
        kinds = {kind for source in self.sources for kind in source.kinds}
        if any(source.companions for source in self.sources) and RecordKind.DISAMBIGUATIONS not in kinds:
            notes.append(
                "disambiguation pages count as entities; add the page_props table to tell them apart"
            )
        return notes


def survey(dumps: Sequence[Path]) -> Survey:
    """Recognise files and folders of them, and refuse a set that cannot make one index."""
    by_reader, tables, ignored = _sort_out(dumps)
    shards = by_reader[xml_dump.recognise]
    mixing.require_one_wiki((file.path, file.wiki) for files in (shards, tables) for file in files)
    mixing.require_one_date(shards)
    has_page_ids = any(RecordKind.PAGE_IDS in file.kinds for files in by_reader.values() for file in files)
    by_reader[sql.recognise] = [_dated(source) for source in sql.sources(tables, has_page_ids)]
    sources = [source for recognise in _RECOGNISERS for source in by_reader[recognise]]
    language = mixing.language_of(sources)
    _require_links(dumps, sources, ignored)
    ignored |= mixing.superseded_dbpedia(by_reader[dbpedia.recognise], shards + by_reader[sql.recognise])
    ignored |= mixing.superseded_ontologies(by_reader[ontology.recognise])
    ignored |= xml_dump.superseded([source for source in sources if source.path not in ignored])
    if not any(source.language or RecordKind.LINKS in source.kinds for source in sources):
        ignored |= {
            source.path: "Wikidata needs a wiki beside it" for source in by_reader[wikidata.recognise]
        }
    wiki = mixing.wiki_of([file.wiki for files in (shards, tables) for file in files], language)
    sources = [
        wikidata.beside(source, wiki) if source in by_reader[wikidata.recognise] else source
        for source in sources
        if source.path not in ignored
    ]
    titled = any(table.name == "page" for table in tables)  # without it, page_props gives only ids
    sources = xml_dump.joined(sources, tables if titled else [])
    return Survey(sources, ignored, language)


def _sort_out(
    dumps: Sequence[Path],
) -> tuple[dict[Recogniser, list[DumpFile]], list[SqlTable], dict[Path, str]]:
    """Sources by their reader, SQL tables, which become sources only together, and files of no use."""
    by_reader: dict[Recogniser, list[DumpFile]] = defaultdict(list)
    alike: dict[bytes, list[Path]] = defaultdict(list)
    tables, ignored = [], {}
    for path in dict.fromkeys(_files(dumps)):
        beginning = head(path)
        try:
            recognise, found = _recognise(path, beginning)
            _require_original(path, beginning, alike[hashlib.sha256(beginning).digest()])
        except Unusable as reason:
            ignored[path] = str(reason)
            continue
        if isinstance(found, SqlTable):
            tables.append(found)
        else:
            by_reader[recognise].append(_dated(found) if found.language else found)
    return by_reader, tables, ignored


def _dated(source: DumpFile) -> DumpFile:
    stated = mixing.stated_date(source.path)
    return replace(source, date=stated, date_slack=0) if stated else source


def _require_original(path: Path, beginning: bytes, alike: list[Path]) -> None:
    """`alike` are the earlier files with the same beginning."""
    for other in alike:
        names = {mixing.COMPRESSION.sub("", file.name) for file in (path, other)}
        repacked = len(names) == 1 and path.name != other.name
        if repacked or len(beginning) < HEAD_BYTES or path.stat().st_size == other.stat().st_size:
            raise Unusable(f"a copy of {other.name}")
    alike.append(path)


def _files(dumps: Sequence[Path]) -> Iterator[Path]:
    for dump in dumps:
        if dump.is_dir():
            for path in sorted(dump.rglob("*")):
                hidden = any(part.startswith(".") for part in path.relative_to(dump).parts)
                if not (hidden or path.is_dir() or belongs_to_index(path.relative_to(dump), dump)):
                    yield from _files([path])
        elif dump.is_file():
            yield dump.absolute()
        else:
            raise DumpError(f"{dump}: no such file or folder; give the path of your dump files")


def _recognise(path: Path, beginning: bytes) -> tuple[Recogniser, DumpFile | SqlTable]:
    for recognise in _RECOGNISERS:
        if source := recognise(path, beginning):
            return recognise, source
    if not re.search(rb"(?m)^[^#\s]", beginning):
        raise Unusable("it is empty")
    if beginning.startswith(_OTHER_ARCHIVES):
        raise Unusable("only bzip2 and gzip are read, so unpack it first")
    raise Unusable("not a dump that kbindex reads")


def _require_links(dumps: Sequence[Path], sources: list[DumpFile], ignored: dict[Path, str]) -> None:
    if any(RecordKind.LINKS in source.kinds for source in sources):
        return
    if any(RecordKind.CONCEPTS in source.kinds for source in sources) and not any(
        s.language for s in sources
    ):
        return  # a user's own knowledge with no dumps
    where = ", ".join(map(str, dumps))
    passed_over = "".join(f" ({path.name}: {reason})" for path, reason in list(ignored.items())[:3])
    cause = "no page links among the files" if sources or ignored else "no dump files there"
    wanted = "DBpedia's page_links (or wikilinks) file, or Wikimedia's pages-articles dump or pagelinks table"
    raise DumpError(f"{where}: {cause}{passed_over}; add {wanted}")
