"""Decide, before any long work, what each given file is and whether they can make an index."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import DumpError
from . import dbpedia, ontology
from .records import Kind, Source, Unusable
from .streams import head

_RECOGNISERS: list[Callable[[Path, bytes], Source | None]] = [dbpedia.recognise, ontology.recognise]
_ENDINGS = re.compile(r"(\.(nt|nq|ttl|tql|owl|rdf))?(\.(bz2|bzip2|gz))?$")
# Files whose content looks like that of a wanted one: only their names tell.
_LOOK_ALIKE = re.compile(
    r"[_-](unredirected|(en|wkd)[_-]uris|uncleaned|disjoint|heuristic|sdtyped|lhd|dbtax)|short[_-]abstracts"
)
_OTHER_ARCHIVES = (b"PK\x03\x04", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd")


@dataclass(frozen=True, slots=True)
class Survey:
    sources: list[Source]
    ignored: dict[Path, str]  # with the reason
    language: str


def survey(dumps: Sequence[Path]) -> Survey:
    sources, ignored = [], {}
    for path in dict.fromkeys(_files(dumps)):
        try:
            sources.append(_recognise(path))
        except Unusable as reason:
            ignored[path] = str(reason)
    ignored |= _superseded(sources)
    sources = [source for source in sources if source.path not in ignored]
    _require_links(dumps, sources, ignored)
    return Survey(sources, ignored, _language(sources))


def _files(dumps: Sequence[Path]) -> Iterator[Path]:
    for dump in dumps:
        if dump.is_dir():
            for path in sorted(dump.rglob("*")):
                hidden = any(part.startswith(".") for part in path.relative_to(dump).parts)
                if not hidden and not path.is_dir():
                    yield from _files([path])
        elif dump.is_file():
            yield dump.absolute()
        else:
            raise DumpError(f"{dump}: no such file or folder; give the path of your dump files")


def _recognise(path: Path) -> Source:
    beginning = head(path)
    for recognise in _RECOGNISERS:
        if source := recognise(path, beginning):
            return source
    if not re.search(rb"(?m)^[^#\s]", beginning):
        raise Unusable("it is empty")
    if beginning.startswith(_OTHER_ARCHIVES):
        raise Unusable("only bzip2 and gzip are read, so unpack it first")
    raise Unusable("not a dump that kbindex reads")


def _superseded(sources: list[Source]) -> dict[Path, str]:
    """Second copies, which would double the anchor counts, and look-alikes of a file that is there."""
    reasons: dict[Path, str] = {}
    originals: dict[tuple[Path, str], Source] = {}
    for source in sources:
        path = source.path
        first = originals.setdefault((path.parent, _ENDINGS.sub("", path.name, count=1)), source)
        better = [s for s in sources if s.kinds >= source.kinds and not _LOOK_ALIKE.search(s.path.name)]
        if first is not source and first.kinds == source.kinds:
            reasons[path] = f"another form of {first.path.name}"
        elif better and _LOOK_ALIKE.search(path.name):
            reasons[path] = f"{better[0].path.name} serves instead"
    return reasons


def _require_links(dumps: Sequence[Path], sources: list[Source], ignored: dict[Path, str]) -> None:
    if any(Kind.LINKS in source.kinds for source in sources):
        return
    where = ", ".join(map(str, dumps))
    passed_over = "".join(f" ({path.name}: {reason})" for path, reason in list(ignored.items())[:3])
    cause = "no page links among the files" if sources or ignored else "no dump files there"
    raise DumpError(f"{where}: {cause}{passed_over}; add DBpedia's page_links (or wikilinks) file")


def _language(sources: list[Source]) -> str:
    examples = {source.language: source.path.name for source in sources if source.language}
    if len(examples) > 1:
        files = " and ".join(f"{name} ({language})" for language, name in examples.items())
        raise DumpError(f"{files} are of different languages; build one index for each")
    return next(iter(examples), "en")
