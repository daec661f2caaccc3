"""DBpedia's data files, of any release and language chapter, recognised by their predicates."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from ...errors import DumpError
from ...names.titles import ONTOLOGY
from ...util.threads import in_threads
from ..namespaces import is_article
from ..rdf import OWL, RDF_TYPE, RDFS, SKOS
from ..records import BadLines, DumpFile, ReadOptions, RecordBatch, RecordKind, Records, Summary, Unusable
from ..streams import chunks
from . import facts, ntriples
from .plain_lines import PlainLines

KINDS = {
    f"{ONTOLOGY}wikiPageWikiLink": RecordKind.LINKS,
    f"{ONTOLOGY}wikiPageWikiLinkText": RecordKind.ANCHORS,
    f"{ONTOLOGY}wikiPageRedirects": RecordKind.REDIRECTS,
    f"{ONTOLOGY}wikiPageDisambiguates": RecordKind.DISAMBIGUATIONS,
    f"{ONTOLOGY}wikiPageID": RecordKind.PAGE_IDS,
    f"{ONTOLOGY}abstract": RecordKind.ABSTRACTS,
    f"{RDFS}comment": RecordKind.ABSTRACTS,
    f"{RDFS}label": RecordKind.PAGES,
    RDF_TYPE: RecordKind.TYPES,
    "http://purl.org/dc/terms/subject": RecordKind.CATEGORIES,
    f"{SKOS}broader": RecordKind.BROADER,
    "http://purl.org/dc/terms/description": RecordKind.DESCRIPTIONS,
    "http://purl.org/dc/elements/1.1/description": RecordKind.DESCRIPTIONS,
}
_SAME_AS = f" <{OWL}sameAs"
_LEADING = {RecordKind.LINKS, RecordKind.REDIRECTS, RecordKind.DISAMBIGUATIONS, RecordKind.ANCHORS}
_BESIDE_THE_CATEGORY_GRAPH = {f"{SKOS}prefLabel", f"{SKOS}related"}
_UNTAGGED = "^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString"
_PLAIN_COLUMNS = {
    RecordKind.LINKS: ["page", "target"],
    RecordKind.REDIRECTS: ["page", "target"],
    RecordKind.ANCHORS: ["target", "text"],
    RecordKind.PAGES: ["page", "text"],
}
_EXTRACTION_DAYS = 90  # the files of one release were begun up to half a year apart
_STARTED = re.compile(rb"(?:\xef\xbb\xbf)?# started (20\d\d-(?:0[1-9]|1[0-2])-\d\d)?")
_RESOURCE = r"^<(https?://(?:[a-z-]+\.)?dbpedia\.org/resource/)"
# What no title holds. A raw ? stands for a letter that was lost, as a real one is written %3F.
_NOT_IN_TITLES = r"\x00-\x20\x7f-\x9f<>\x{FFFD}-\x{FFFF}\p{Co}"
_NEEDS_DECODING = rf"[%\\?{_NOT_IN_TITLES}\x{{300}}-\x{{36f}}]"


def recognise(path: Path, head: bytes) -> DumpFile | None:
    statements, _ = ntriples.parse(head)
    prefixes = statements["subject"].str.extract(_RESOURCE).drop_nulls()
    if prefixes.len() * 2 <= statements.height:
        return None
    prefix = str(prefixes.mode().min())
    chapter = re.match(r"https?://([a-z-]+)\.dbpedia", prefix)
    if chapter and chapter[1] in ("wikidata", "commons"):
        raise Unusable("its subjects are not the pages of a Wikipedia")
    tags = statements["object"].str.extract(r'"@([a-z]+)[^"]*$').drop_nulls()
    if re.search(r"[_-](en|wkd)[_-]uris", path.name) or (
        not chapter and (tags != "en").sum() * 2 > len(tags)
    ):
        raise Unusable("one language's data under the IRIs of another; use the chapter's own file")
    started = _STARTED.match(head)
    kinds, language = _kinds(statements, prefix), chapter[1] if chapter else "en"
    predicate = str(statements["predicate"].mode().min()).removeprefix(" <")
    return DumpFile(
        path,
        kinds,
        language,
        partial(_DatasetReader(prefix, language, predicate).read, path),
        date=started[1].decode() if started and started[1] else None,
        date_slack=_EXTRACTION_DAYS,
        adds_pages=not kinds <= {RecordKind.WIKIDATA_IDS, RecordKind.DESCRIPTIONS, RecordKind.FACTS},
    )


def _kinds(statements: pl.DataFrame, prefix: str) -> frozenset[RecordKind]:
    predicates, objects = statements["predicate"].str.strip_prefix(" <"), statements["object"]
    # Categories, places and people also have types of other ontologies, in files about other things.
    foreign = (predicates == RDF_TYPE) & ~objects.str.contains_any([ONTOLOGY, "/owl#Thing"])
    used = predicates.filter(~foreign & predicates.is_in([*KINDS, *_BESIDE_THE_CATEGORY_GRAPH]))
    known_facts = int(facts.are_facts(statements, prefix).sum())
    same = objects.filter(statements["predicate"] == _SAME_AS)
    ids = same.len() if facts.items(same).count() else 0  # among links to hundreds of other languages
    if (used.len() + known_facts + ids) * 10 < max((~foreign).sum(), 1):
        what = (
            "other ontologies' types" if foreign.all() else f"<{predicates.filter(~foreign).mode().min()!s}>"
        )
        raise Unusable(f"no feature uses {what}")
    kinds = frozenset(KINDS.get(predicate, RecordKind.BROADER) for predicate in used.unique())
    kinds |= {kind for kind, n in ((RecordKind.FACTS, known_facts), (RecordKind.WIKIDATA_IDS, ids)) if n}
    if kinds == {RecordKind.PAGES}:
        titles = _titles(ntriples.after(statements["subject"], f"<{prefix}")).fill_null("__")
        # In any language, a category's label is its title less the namespace.
        bare = _category(titles).str.replace_all("_", " ") == ntriples.literals(objects)
        if not (is_article(titles) & ~bare.fill_null(False)).any():
            raise Unusable("labels of categories or templates, which their titles already give")
    return kinds


def _decode(name: str) -> str:
    """The title in any of an IRI's three spellings: raw, with \\u escapes, or percent-encoded."""
    if re.search(r"[? ]|\\(?!u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})", name):
        return ""
    return unicodedata.normalize("NFC", unquote(ntriples.unescape(name))).replace(" ", "_")


def _titles(names: pl.Series) -> pl.Series:
    """The titles that the ends of IRIs stand for; null where they stand for none."""
    odd = (names.str.contains(_NEEDS_DECODING) | (names == "")).arg_true()
    if odd.is_empty():
        return names
    titles = pl.Series([_decode(name) for name in names.gather(odd)])
    return names.clone().scatter(odd, titles.set(titles.str.contains(f"[{_NOT_IN_TITLES}]|^$"), None))


def _texts(objects: pl.Series) -> pl.Series:
    """Null for text that has lost its language tag."""
    texts = ntriples.literals(objects)
    bad = objects.str.ends_with(_UNTAGGED)
    return texts.set(bad, None) if bad.any() else texts


def _category(titles: pl.Series) -> pl.Series:
    return titles.str.splitn(":", 2).struct[1]


def _batches(kind: RecordKind, frame: pl.DataFrame) -> Iterator[RecordBatch]:
    if kind is RecordKind.TYPES:
        frame = frame.filter(pl.col("class") != "")
    if kind is RecordKind.PAGES:
        yield RecordBatch(
            RecordKind.NAMES, frame.filter(pl.col("text") != pl.col("page").str.replace_all("_", " "))
        )
        frame = frame.select("page").filter(is_article(frame["page"]))
    yield RecordBatch(kind, frame)


@dataclass(frozen=True, slots=True)
class _DatasetReader:
    prefix: str
    language: str
    predicate: str  # that of most lines

    def read(self, path: Path, options: ReadOptions) -> Records:
        for records in in_threads(self._parse, _checked(path, chunks(path, options), options.partial)):
            yield from records

    def _parse(self, chunk: bytes) -> list[RecordBatch | BadLines | Summary]:
        records: list[RecordBatch | BadLines | Summary] = []
        if (kind := KINDS.get(self.predicate)) in _PLAIN_COLUMNS:
            columns = _PLAIN_COLUMNS[kind]
            lines = PlainLines.of(self.prefix, self.predicate, self.language if "text" in columns else None)
            frame, chunk = lines.split(chunk)
            frame.columns = columns
            records += _batches(kind, frame)
        statements, bad = ntriples.parse(chunk)
        records.append(BadLines(bad))
        listed = statements["predicate"].is_in([f" <{predicate}" for predicate in KINDS])
        if not listed.all():
            records += self._ids_and_facts(statements.filter(~listed))
            statements = statements.filter(listed)
        while statements.height:  # nearly every file has one predicate
            predicate = statements["predicate"][0]
            same = statements["predicate"] == predicate
            records += self._records(KINDS[predicate.removeprefix(" <")], statements.filter(same))
            statements = statements.filter(~same)
        return records

    def _ids_and_facts(self, statements: pl.DataFrame) -> Records:
        same = statements.filter(predicate=_SAME_AS)
        same = same.with_columns(item=facts.items(same["object"])).drop_nulls()
        yield RecordBatch(
            RecordKind.WIKIDATA_IDS,
            pl.DataFrame({"page": self._subjects(same), "item": same["item"]}).drop_nulls(),
        )
        stated = statements.filter(facts.are_facts(statements, self.prefix))
        frame = facts.fact_frame(stated, self._subjects(stated), self._resources(stated["object"]))
        yield RecordBatch(RecordKind.FACTS, frame)

    def _subjects(self, statements: pl.DataFrame) -> pl.Series:
        return _titles(ntriples.after(statements["subject"], f"<{self.prefix}"))

    def _records(self, kind: RecordKind, statements: pl.DataFrame) -> Records:
        subjects = self._subjects(statements)
        frame = self._frame(kind, subjects, statements["object"])
        if any(column.has_nulls() for column in frame):
            whole = frame.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
            # A link to another language's Wikipedia is no fault: it just leads to no article.
            target = statements["subject" if kind is RecordKind.ANCHORS else "object"].str.strip_prefix(" ")
            abroad = (target.str.extract(_RESOURCE) != self.prefix).fill_null(False) & (kind in _LEADING)
            yield BadLines(ntriples.as_lines(statements.filter(~whole & ~abroad)))
            frame = frame.filter(whole | (abroad & subjects.is_not_null()))
        yield from _batches(kind, frame)

    def _frame(self, kind: RecordKind, subjects: pl.Series, objects: pl.Series) -> pl.DataFrame:
        """The records of one kind, with a null wherever a line is bad."""
        match kind:
            case RecordKind.LINKS | RecordKind.REDIRECTS | RecordKind.DISAMBIGUATIONS:
                columns = {"page": subjects, "target": self._resources(objects)}
            case RecordKind.ANCHORS:
                columns = {"target": subjects, "text": _texts(objects)}
            case RecordKind.PAGE_IDS:
                ids = ntriples.literals(objects).cast(pl.UInt32, strict=False)
                columns = {"page": subjects, "page_id": ids}
            case RecordKind.TYPES:  # classes of other ontologies are no fault
                classes = ntriples.after(objects, f" <{ONTOLOGY}").fill_null("")
                columns = {"page": subjects, "class": classes.set(classes.str.contains(r"[^\w%:/.-]"), None)}
            case RecordKind.CATEGORIES:
                columns = {"page": subjects, "category": _category(self._resources(objects))}
            case RecordKind.BROADER:
                columns = {"category": _category(subjects), "parent": _category(self._resources(objects))}
            case _:
                columns = {"page": subjects, "text": _texts(objects)}
        return pl.DataFrame(columns)

    def _resources(self, objects: pl.Series) -> pl.Series:
        return _titles(ntriples.after(objects, f" <{self.prefix}"))


def _checked(path: Path, content: Iterator[bytes], excerpt: bool) -> Iterator[bytes]:
    """Pass a file's chunks on, and raise if it turns out to have lost its end."""
    last = next(content, b"")
    started = _STARTED.match(last)
    for chunk in content:
        yield last
        last = chunk
    yield last
    if not last.endswith(b"\n") and not ntriples.parse(last)[1].is_empty():
        raise DumpError(f"{path}: cut short in the middle of a line; download or copy it again")
    if started and not excerpt and b"# completed " not in last[-200:]:
        raise DumpError(
            f"{path}: cut short, as it has a '# started' line and no '# completed' line; "
            "download it again, or pass `partial=True` if it is meant as an excerpt"
        )
