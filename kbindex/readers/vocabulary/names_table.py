"""A table of names as build input: CSV or TSV, and Annif's vocabularies in those formats."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pyoxigraph import Literal

from ...errors import DocumentError, DumpError
from ...names.table import UserConcept, identity, read_names, several
from ...names.titles import as_uri, page_title, title_of
from ..allowance import Allowance
from ..rdf import SKOS
from ..records import DumpFile, ReadOptions, RecordKind, Records
from ..streams import blocks
from .concepts import concept_records, triple_records

_BYTES_A_ROW, _COPIES = 1400, 3  # the objects of a row, and the copies of its text
_TABLE = re.compile(r"\.[ct]sv(\.(gz|bz2))?$", re.IGNORECASE)
_SIGN_OF_NAMES = re.compile(rb"(?i)name|label|term|\A\W*\w+:\S+\t")


def recognise(path: Path, head: bytes) -> DumpFile | None:
    """The source that a file is, if it is named as a table and has a heading for names."""
    # Without its NULs, so that a table in UTF-16 is refused rather than passed over.
    top = b"\n".join(head.replace(b"\0", b"").splitlines()[:50])
    if not _TABLE.search(path.name) or not _SIGN_OF_NAMES.search(top):
        return None
    return DumpFile(path, frozenset({RecordKind.CONCEPTS}), None, partial(_read, path))


def _read(path: Path, options: ReadOptions) -> Records:
    try:
        concepts = _concepts(_content(path, options), options.language)
    except DocumentError as error:
        raise DumpError(f"{path}: {error}") from error
    if not concepts:
        raise DumpError(f"{path}: no rows under the header; add your names, or leave the file out")
    yield from concept_records(concepts)
    yield from triple_records(_triples(concepts))


def _content(path: Path, options: ReadOptions) -> bytes:
    allowance = Allowance(options)
    kept = [
        block
        for block in blocks(path, options)
        if allowance.take(_BYTES_A_ROW * block.count(b"\n") + _COPIES * len(block))
    ]
    allowance.require(f"the rows of {path.name}")
    return b"".join(kept)


def _concepts(content: bytes, language: str) -> list[UserConcept]:
    concepts: dict[str, UserConcept] = {}
    parents = []
    for number, row in read_names(content, language):
        uri, label = identity(row)
        concept = concepts.setdefault(uri, UserConcept(uri, label))
        concept.names.append(row["name"])
        concept.aliases += several(row.get("aliases", ""))
        concept.description = concept.description or row.get("description", "")
        concept.types += filter(None, map(_class_name, several(row.get("type", ""))))
        if title := page_title(uri, language) or title_of(row.get("entity", "")):
            concept.same_as.append(title)
        parents += [(number, concept, parent) for parent in several(row.get("broader", ""))]

    named = defaultdict(set)
    for concept in concepts.values():
        for name in (concept.label, *concept.names):
            named[_folded(name)].add(concept.uri)
    for number, concept, parent in parents:
        meant = ({as_uri(parent) or ""} & concepts.keys()) or named[_folded(parent)]
        if len(meant) != 1:
            fault = "names several rows; give the URI of one" if meant else "has no row; add one"
            raise DocumentError(f"line {number}: the broader concept {parent!r} {fault}")
        concept.broader += meant
    return list(concepts.values())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", title_of(name)).casefold()


def _class_name(text: str) -> str:
    """`Company` for company, dbo:Company or its IRI; `ProductLine` for product line."""
    local = re.sub(r"^dbo:|^<?https?://.*[/#]", "", text)
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", local))


def _triples(concepts: list[UserConcept]) -> Iterator[str]:
    for concept in concepts:
        texts = {"prefLabel": concept.names, "altLabel": concept.aliases, "definition": [concept.description]}
        for predicate, values in texts.items():
            yield from (f"<{concept.uri}> <{SKOS}{predicate}> {Literal(text)} ." for text in values if text)
