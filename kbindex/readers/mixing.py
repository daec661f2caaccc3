"""Which files can go into one index together: one wiki, one release, and each thing said once."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path

from ..errors import DumpError
from .records import DumpFile, RecordKind

COMPRESSION = re.compile(r"\.(bz2|bzip2|gz)$")
_SYNTAX = re.compile(r"\.(nt|nq|ttl|tql|owl|rdf)$")
# Files whose content looks like that of a wanted one: only their names tell.
_LOOK_ALIKE = re.compile(
    r"[_-](unredirected|uncleaned|disjoint|heuristic|sdtyped|lhd|dbtax)|short[_-]abstracts"
)
_DAY = r"(20\d\d)[.-]?(0[1-9]|1[0-2])[.-]?(0[1-9]|[12]\d|3[01])"


def stated_date(path: Path) -> str | None:
    """The date in a file's name or nearest folders, as in enwiki-20240501, 2022.12.01/ and 2016-10/."""
    if day := re.search(rf"(?<![^\W_]){_DAY}(?![^\W_])", path.name):
        return "-".join(day.groups())
    for folder in path.parents[:3]:
        if day := re.fullmatch(rf"{_DAY}|(20\d\d-(?:0[1-9]|1[0-2]))", folder.name):
            return "-".join(filter(None, day.groups()))
    return None


def date_notes(dated: Iterable[tuple[DumpFile, str | None]]) -> list[str]:
    """A warning if the files cannot all be of one dump."""
    spans = []
    for source, day in dated:
        if day:
            month = date.fromisoformat(f"{day[:7]}-01")
            when, slack = month + timedelta(int(day[8:] or 1) - 1), timedelta(source.date_slack)
            spans.append((when - slack, when + slack, f"{source.path.name} ({day})"))
    if not spans:
        return []
    _, first_end, oldest = min(spans, key=lambda span: span[1])
    last_start, _, newest = max(spans)
    note = f"{oldest} and {newest} are of different dates, so pages renamed in between do not match"
    return [note] * (first_end < last_start)


def language_of_wiki(wiki: str | None) -> str | None:
    """The language in the name of a Wikimedia database, such as frwiki or zh_yuewiktionary."""
    code = re.fullmatch(r"([a-z]{2,3}(?:_[a-z]+)*)wik[it]\w*", (wiki or "").replace("simple", "en"))
    return code[1].replace("_", "-") if code else None


def wiki_of(stated: Iterable[str | None], language: str) -> str:
    """The database that the files name, or else that of the Wikipedia in their language."""
    return next(filter(None, stated), f"{language.replace('-', '_')}wiki")


def language_of(sources: Sequence[DumpFile]) -> str:
    """The one language of all files that have any; English if none has."""
    examples = {source.language: source.path.name for source in sources if source.language}
    if len(examples) > 1:
        files = " and ".join(f"{name} ({language})" for language, name in examples.items())
        raise DumpError(f"{files} are of different languages; build one index for each")
    return next(iter(examples), "en")


def require_one_wiki(wikis: Iterable[tuple[Path, str | None]]) -> None:
    """Refuse files of two wikis, given each file's wiki if it is known."""
    examples = {wiki: path.name for path, wiki in wikis if wiki}
    if len(examples) > 1:
        files = " and ".join(f"{name} ({wiki})" for wiki, name in examples.items())
        raise DumpError(f"{files} are of different wikis; build one index for each")


def require_one_date(shards: Sequence[DumpFile]) -> None:
    """Pages that stand in two XML dumps would count twice."""
    examples = {source.date: source.path for source in shards if source.date}
    if len(examples) > 1:
        files = " and ".join(map(str, examples.values()))
        raise DumpError(f"{files} are dumps of different dates; give those of one")


def _dataset(path: Path) -> str:
    """What a DBpedia file holds, in a form that does not depend on the release."""
    name = _SYNTAX.sub("", COMPRESSION.sub("", path.name.lower()))
    name = name.replace("wikilinks", "page_links").replace("anchor_texts", "anchor_text")
    return " ".join(sorted(set(re.split(r"[_=-]", name)) - {"lang", "inference", "specific"}))


def _forms(first: DumpFile, second: DumpFile) -> bool:
    """Whether two files can be one release's data in two syntaxes."""
    one, other = (COMPRESSION.sub("", source.path.name) for source in (first, second))
    named_alike = one != other and _SYNTAX.sub("", one) == _SYNTAX.sub("", other)
    return named_alike and not date_notes((source, source.date) for source in (first, second))


def superseded_dbpedia(files: Sequence[DumpFile], wikimedia: Sequence[DumpFile]) -> dict[Path, str]:
    """Second forms, which would double the counts, look-alikes, and what the wiki's own dump tells."""
    reasons: dict[Path, str] = {}
    originals: dict[tuple[str, frozenset[RecordKind]], DumpFile] = {}
    for source in files:
        path = source.path
        first = originals.setdefault((_dataset(path), source.kinds), source)
        better = [other for other in wikimedia if other.kinds >= source.kinds]
        if better and RecordKind.LINKS in source.kinds:
            raise DumpError(f"{path} and {better[0].path} both give the links between pages; give only one")
        if _LOOK_ALIKE.search(path.name):
            better += [s for s in files if s.kinds >= source.kinds and not _LOOK_ALIKE.search(s.path.name)]
        if better:
            reasons[path] = f"{better[0].path.name} serves instead"
        elif first is not source:
            reasons[path] = _another_form(first, source, "are two releases of one file")
    return reasons


def superseded_ontologies(ontologies: Sequence[DumpFile]) -> dict[Path, str]:
    """Two releases cannot be merged: a Person is an Agent in one, and an Animal in another."""
    return {other.path: _another_form(ontologies[0], other, "are two ontologies") for other in ontologies[1:]}


def _another_form(first: DumpFile, second: DumpFile, otherwise: str) -> str:
    if not _forms(first, second):
        raise DumpError(f"{first.path} and {second.path} {otherwise}; give only one")
    return f"another form of {first.path.name}"
