"""From the name of a source to the addresses of its files. Nothing here opens a connection."""

import re
import tomllib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..errors import FetchError

LATEST = "latest"

_DBPEDIA = re.compile(r"dbpedia-(?P<release>[\d.-]*\d)(?:-(?P<language>[a-z][a-z_-]+))?")
_WIKI = re.compile(rf"(?P<wiki>[a-z][a-z_]*wik[a-z]+)(?:-(?P<date>\d{{8}}|\d{{4}}-\d\d-\d\d|{LATEST}))?")
_WIKIDATA = re.compile(rf"wikidata(?:-(?P<date>\d{{8}}|{LATEST}))?")


@dataclass(frozen=True, slots=True)
class Remote:
    """A file on a host."""

    url: str
    required: bool  # if not, a build can do without it
    checksums: str | None = None  # the address of a list that should name it

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class Wiki:
    """The addresses of one run of a wiki's dumps."""

    layout: dict[str, Any]
    mirror: str | None
    name: str
    date: str  # YYYYMMDD, or LATEST
    sql: bool
    export: bool  # whether only the content file export will do

    @property
    def folder(self) -> str:
        return self._url("runs")

    @property
    def checksums(self) -> str:
        return self._url("url", self.layout["checksums"])

    @property
    def export_checksums(self) -> str:
        return self._url("export")

    def files(self) -> list[Remote]:
        """Those of the classic dump. Only the host knows the shards of an export."""
        if self.export:
            raise FetchError(f"{self.export_checksums}: lists this export's files; download those beside it")
        xml = Remote(self._url("url", self.layout["xml"]), True, self.checksums)
        return self.tables() if self.sql else [xml, *self.tables()]

    def tables(self) -> list[Remote]:
        return [
            Remote(self._url("url", name), self.sql and name not in self.layout["optional"], self.checksums)
            for name in self.layout["sql" if self.sql else "beside-xml"]
            if self.date == LATEST or self.date >= self.layout["since"].get(name, "")
        ]

    def _url(self, key: str, name: str = "") -> str:
        day = f"{self.date[:4]}-{self.date[4:6]}-{self.date[6:]}"
        return _on(self.mirror, self.layout[key].format(wiki=self.name, date=self.date, day=day, name=name))


@dataclass(frozen=True, slots=True)
class Wikidata:
    """The addresses of Wikidata's JSON dump."""

    layout: dict[str, str]
    folder: str
    date: str

    def files(self) -> list[Remote]:
        if self.date == LATEST:
            return [Remote(self.folder + self.layout["latest"], True)]
        dump, checksums = (
            f"{self.folder}{self.date}/{self.layout[key].format(date=self.date)}"
            for key in ("dump", "checksums")
        )
        return [Remote(dump, True, checksums)]

    def is_dump(self, name: str) -> bool:
        return _undated(name) == self.layout["dump"]

    def is_checksums(self, name: str) -> bool:
        return _undated(name) == self.layout["checksums"]


def remotes(
    source: str, *, basic: bool = False, sql: bool = False, mirror: str | None = None
) -> list[Remote]:
    """The files of a source, as far as they are known without its host; those that a build needs first."""
    found = look_up(source, basic=basic, sql=sql, mirror=mirror)
    return found if isinstance(found, list) else found.files()


def look_up(source: str, *, basic: bool, sql: bool, mirror: str | None) -> list[Remote] | Wiki | Wikidata:
    """What `dbpedia-RELEASE[-LANGUAGE]`, `WIKI[-DATE]` or `wikidata[-DATE]` stands for."""
    if mirror and not re.match(r"https?://[^/]", mirror):
        raise FetchError(f"`mirror={mirror!r}`: not a web address; write it like https://example.org/dumps")
    catalogue = _catalogue()
    releases = catalogue["dbpedia"]["releases"]
    if (match := _DBPEDIA.fullmatch(source)) and match["release"] in releases:
        if sql:
            raise FetchError(f"{source}: only Wikimedia wikis come as SQL; leave out `sql=True`")
        return [
            Remote(_on(mirror, file.url), file.required, file.checksums and _on(mirror, file.checksums))
            for file in _dbpedia(catalogue["dbpedia"], match["release"], match["language"] or "en", basic)
        ]
    match = _WIKIDATA.fullmatch(source) or _WIKI.fullmatch(source)
    if not match:
        raise FetchError(
            f"{source!r} is not in the catalogue; give one of dbpedia-{', dbpedia-'.join(releases)} "
            "(add -fr for French), a wiki such as frwiki or frwiki-20260101, wikidata, "
            "a spaCy pipeline such as en_core_web_sm, or an encoder such as all-MiniLM-L6-v2"
        )
    if basic:
        raise FetchError(f"{source}: only DBpedia releases have basic files; leave out `basic=True`")
    date = match["date"] or LATEST
    if match.re is _WIKI:
        export = "-" in date and not sql
        return Wiki(catalogue["wikimedia"], mirror, match["wiki"], date.replace("-", ""), sql, export)
    if sql:
        raise FetchError(f"{source}: is fetched as JSON; leave out `sql=True`")
    return Wikidata(catalogue["wikidata"], _on(mirror, catalogue["wikidata"]["runs"]), date)


def _undated(name: str) -> str:
    return re.sub(r"\d{8}", "{date}", name)


def _catalogue() -> dict[str, Any]:
    package = find_spec("kbdumps")  # importlib.resources cannot read it in an editable install
    for folder in package.submodule_search_locations or [] if package else []:
        if (path := Path(folder) / "catalogue.toml").is_file():
            return tomllib.loads(path.read_text("utf-8"))
    raise FetchError("the catalogue of dumps is missing; install kbindex again")


def _on(mirror: str | None, url: str) -> str:
    return mirror.rstrip("/") + urlsplit(url).path if mirror else url


def _dbpedia(dbpedia: dict[str, Any], version: str, language: str, basic: bool) -> list[Remote]:
    release, found = dbpedia["releases"][version], []
    for content in dbpedia["basic"] if basic else release["files"]:
        entry = release["files"][content].format(language=language)
        required = content in dbpedia["required"]
        if "://" in entry:
            found.append(Remote(entry, required))
            continue
        group, _, name = entry.rpartition("/")
        parts = {"language": language, "group": group, "artifact": name.partition("_")[0], "name": name}
        checksums = release.get("checksums", "").format(**parts)
        found.append(Remote(release["url"].format(**parts), required, checksums or None))
    return found
