"""DBpedia's data files, of any release and language chapter, recognised by their predicates."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from ..errors import DumpError
from ..threads import in_threads
from ..titles import ONTOLOGY
from . import ntriples
from .namespaces import is_article
from .records import BadLines, Batch, Kind, ReadOptions, Records, Source, Unusable
from .streams import chunks

RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"

KINDS = {
    f"{ONTOLOGY}wikiPageWikiLink": Kind.LINKS,
    f"{ONTOLOGY}wikiPageWikiLinkText": Kind.ANCHORS,
    f"{ONTOLOGY}wikiPageRedirects": Kind.REDIRECTS,
    f"{ONTOLOGY}wikiPageDisambiguates": Kind.DISAMBIGUATIONS,
    f"{ONTOLOGY}wikiPageID": Kind.PAGE_IDS,
    f"{ONTOLOGY}abstract": Kind.ABSTRACTS,
    f"{RDFS}comment": Kind.ABSTRACTS,
    f"{RDFS}label": Kind.PAGES,
    RDF_TYPE: Kind.TYPES,
    "http://purl.org/dc/terms/subject": Kind.CATEGORIES,
    "http://www.w3.org/2004/02/skos/core#subject": Kind.CATEGORIES,
    f"{SKOS}broader": Kind.BROADER,
}
_BESIDE_THE_CATEGORY_GRAPH = {f"{SKOS}prefLabel", f"{SKOS}related"}
_RESOURCE = r"^<(https?://(?:[a-z-]+\.)?dbpedia\.org/resource/)"
# What no title holds. A raw ? stands for a letter that was lost, as a real one is written %3F.
_NOT_IN_TITLES = r"[\x00-\x1f\x7f<>\x{FFFD}\x{FFFE}\x{FFFF}\p{Co}]"
_NEEDS_DECODING = r"[%\\?\x{FFFD}\x{FFFE}\x{FFFF}\x7f\p{Co}\x{300}-\x{36f}]|^$"


def recognise(path: Path, head: bytes) -> Source | None:
    lines, _ = ntriples.statements(ntriples.lines_of(head))
    prefixes = lines.str.extract(_RESOURCE).drop_nulls()
    if prefixes.len() * 2 <= lines.len():
        return None
    prefix = str(prefixes.mode().min())
    predicates = _predicates(lines)
    usable = predicates.is_in([*KINDS, *_BESIDE_THE_CATEGORY_GRAPH])
    if usable.sum() * 10 < usable.len():
        raise Unusable(f"no feature uses <{predicates.mode().min()!s}>")
    kinds = {KINDS[predicate] for predicate in predicates.unique() if predicate in KINDS}
    if kinds == {Kind.PAGES} and not is_article(_titles(ntriples.iri_ends(lines, prefix))).any():
        raise Unusable("labels of categories or templates, which their titles already give")
    if Kind.BROADER in kinds:
        kinds.discard(Kind.TYPES)  # skos:Concept
    chapter = re.match(r"https?://([a-z-]+)\.dbpedia", prefix)
    reader = _Reader(prefix, str(predicates.filter(usable).mode().min()))
    return Source(path, frozenset(kinds), chapter[1] if chapter else "en", partial(reader.read, path))


def _predicates(lines: pl.Series) -> pl.Series:
    return lines.str.split_exact("> <", 1).struct[1].str.split_exact(">", 0).struct[0]


def _decode(name: str) -> str:
    """The title in any of an IRI's three spellings: raw, with \\u escapes, or percent-encoded."""
    return "" if "?" in name else unicodedata.normalize("NFC", unquote(ntriples.unescape(name)))


def _titles(names: pl.Series) -> pl.Series:
    """The titles that the ends of IRIs stand for; null where they stand for none."""
    odd = names.str.contains(_NEEDS_DECODING).arg_true()
    if odd.is_empty():
        return names
    titles = pl.Series([_decode(name) for name in names.gather(odd)]).str.replace_all(" ", "_")
    titles = titles.set(titles.str.contains(f"{_NOT_IN_TITLES}|^$"), None)
    return names.clone().scatter(odd, titles)


def _category(titles: pl.Series) -> pl.Series:
    return titles.str.splitn(":", 2).struct[1]


@dataclass(frozen=True, slots=True)
class _Reader:
    prefix: str
    main_predicate: str

    def read(self, path: Path, options: ReadOptions) -> Records:
        for records in in_threads(self._parse, _checked(path, chunks(path, options), options.partial)):
            yield from records

    def _parse(self, chunk: bytes) -> list[Batch | BadLines]:
        lines, bad = ntriples.statements(ntriples.lines_of(chunk))
        records: list[Batch | BadLines] = [BadLines(bad)]
        # Nearly every file has one predicate, and then no line needs taking apart to find it.
        main = lines.str.contains(f"^[^ ]* <{re.escape(self.main_predicate)}> ")
        records += self._records(self.main_predicate, lines.filter(main))
        others = lines.filter(~main)
        predicates = _predicates(others)
        for predicate in sorted(KINDS.keys() & set(predicates.unique())):
            records += self._records(predicate, others.filter(predicates == predicate))
        return records

    def _records(self, predicate: str, lines: pl.Series) -> Records:
        kind = KINDS.get(predicate)
        if kind is None or lines.is_empty():
            return
        terms = lines.str.strip_prefix(f"<{self.prefix}").str.splitn(f"> <{predicate}> ", 2).struct
        subjects = terms[0].set(terms[0].str.starts_with("<"), None)
        frame = self._frame(kind, _titles(subjects), terms[1])
        if any(column.has_nulls() for column in frame):
            whole = frame.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
            yield BadLines(lines.filter(~whole))
            frame = frame.filter(whole)
        if kind is Kind.TYPES:
            frame = frame.filter(pl.col("class") != "")
        if kind is Kind.PAGES:
            yield Batch(Kind.NAMES, frame.filter(pl.col("text") != pl.col("page").str.replace_all("_", " ")))
            frame = frame.select("page")
        yield Batch(kind, frame)

    def _frame(self, kind: Kind, subjects: pl.Series, objects: pl.Series) -> pl.DataFrame:
        """The records of one kind, with a null wherever a line is bad."""
        match kind:
            case Kind.LINKS | Kind.REDIRECTS | Kind.DISAMBIGUATIONS:
                columns = {"page": subjects, "target": self._resources(objects)}
            case Kind.ANCHORS:
                columns = {"target": subjects, "text": ntriples.literals(objects)}
            case Kind.PAGE_IDS:
                ids = ntriples.literals(objects).cast(pl.UInt32, strict=False)
                columns = {"page": subjects, "page_id": ids}
            case Kind.TYPES:  # classes of other ontologies are no fault
                columns = {"page": subjects, "class": ntriples.iri_ends(objects, ONTOLOGY).fill_null("")}
            case Kind.CATEGORIES:
                columns = {"page": subjects, "category": _category(self._resources(objects))}
            case Kind.BROADER:
                columns = {"category": _category(subjects), "parent": _category(self._resources(objects))}
            case _:
                columns = {"page": subjects, "text": ntriples.literals(objects)}
        return pl.DataFrame(columns)

    def _resources(self, objects: pl.Series) -> pl.Series:
        return _titles(ntriples.iri_ends(objects, self.prefix))


def _checked(path: Path, content: Iterator[bytes], excerpt: bool) -> Iterator[bytes]:
    """Pass a file's chunks on, and raise if it turns out to have lost its end."""
    last = next(content, b"")
    started = last.startswith(b"# started ")
    for chunk in content:
        yield last
        last = chunk
    yield last
    if not last.endswith(b"\n") and not ntriples.statements(ntriples.lines_of(last))[1].is_empty():
        raise DumpError(f"{path}: cut short in the middle of a line; download or copy it again")
    if started and not excerpt and b"# completed " not in last[-200:]:
        raise DumpError(
            f"{path}: cut short, as it has a '# started' line and no '# completed' line; "
            "download it again, or pass --partial if it is meant as an excerpt"
        )
