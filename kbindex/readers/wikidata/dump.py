"""Recognise Wikidata's JSON dump, and read what it says about the pages of a wiki."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from ...errors import DumpError
from ..records import BadLines, DumpFile, ReadOptions, RecordBatch, RecordKind, Records, Unusable
from ..streams import chunks
from .cache import cached
from .entities import Collector, bare

_KINDS = frozenset(
    {RecordKind.WIKIDATA_IDS, RecordKind.ALIASES, RecordKind.DESCRIPTIONS, RecordKind.FACTS}
    | {RecordKind.FACT_LABELS, RecordKind.ITEM_TYPES, RecordKind.SUBCLASSES}
)
_BATCH_ROWS = 200_000
_WANTED = "give the JSON dump, latest-all.json.gz"

_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[?\s*\{")
_ENTITY_KEYS = re.compile(rb'"(?:mainsnak|sitelinks)"\s*:|"language"\s*:\s*"[\w-]+",\s*"value"\s*:')
_ENTITY_ID = re.compile(rb'"id"\s*:\s*"[QPL]\d+["$]')
_OTHER_LAYOUT = re.compile(rb'[^{]*\{\s*(?:\n|"entities"\s*:)')
_RDF_DUMP = re.compile(rb"(?:wikibase:|wikiba\.se/ontology(?:-beta)?#)(?:Dump|Item)\b")
_TRUTHY_LINE = re.compile(rb"<http://www\.wikidata\.org/entity/Q\d+> <http://www\.wikidata\.org/prop/direct/")


def recognise(path: Path, beginning: bytes) -> DumpFile | None:
    """The source that a file is, if it holds Wikidata's entities. `beside` then chooses its wiki."""
    if _JSON.match(beginning) and _ENTITY_KEYS.search(beginning) and _ENTITY_ID.search(beginning):
        if _OTHER_LAYOUT.match(beginning) or beginning.partition(b"\n")[0].count(b'"claims"') > 1:
            raise Unusable("Wikidata's JSON is read only with one entity on each line, as in its dumps")
        return DumpFile(path, _KINDS, None, partial(_read, path, "enwiki"), adds_pages=False)
    if _RDF_DUMP.search(beginning):
        raise Unusable(f"Wikidata's RDF is not read; {_WANTED}")
    # With labels, such lines may be a vocabulary that someone drew from Wikidata.
    if _TRUTHY_LINE.match(beginning) and not re.search(rb"#(?:prefLabel|label)>", beginning):
        raise Unusable(f"Wikidata's truthy dump does not say which page an item has; {_WANTED}")
    return None


def beside(source: DumpFile, wiki: str) -> DumpFile:
    """The source as it bears on one wiki, such as enwiki."""
    return replace(source, wiki=wiki, read=partial(_read, source.path, wiki))


def _read(path: Path, wiki: str, options: ReadOptions) -> Records:
    return cached(path, wiki, options, partial(filtered, path, wiki, options))


def filtered(path: Path, wiki: str, options: ReadOptions) -> Iterator[RecordBatch | BadLines]:
    """The records, from the dump itself rather than the cache."""
    collector = Collector(wiki, options.language)
    for chunk in chunks(path, options):
        if not chunk.endswith(b"\n") and not options.partial:
            _require_whole(path, bare(chunk))
        collector.add(chunk)
        if len(collector) >= _BATCH_ROWS:
            yield from collector.take()
    yield from collector.take()


def _require_whole(path: Path, last_line: bytes) -> None:
    """The closing bracket may be missing, as after `head`; half an entity means a broken download."""
    try:
        msgspec.json.decode(last_line or b"{}", type=msgspec.Raw)
    except msgspec.DecodeError:
        raise DumpError(
            f"{path}: cut short or damaged (its last line is not one whole entity); "
            "download it again, or pass `partial=True` if it is an excerpt"
        ) from None
