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
_WIKI = re.compile(rf"(?P<wiki>[a-z][a-z_]*wik[a-z]+)(?:-(?P<date>\d{{8}}|{LATEST}))?")


@dataclass(frozen=True, slots=True)
class Remote:
    """A file on a host."""

    url: str
    required: bool  # if not, the host may lack it
    checksums: str | None = None  # the address of a list that should name it

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def remotes(
    source: str, *, basic: bool = False, sql: bool = False, mirror: str | None = None
) -> list[Remote]:
    """The files of `dbpedia-RELEASE[-LANGUAGE]` or `WIKI[-DATE]`, those that a build needs first."""
    if mirror and not re.match(r"https?://[^/]", mirror):
        raise FetchError(f"`mirror={mirror!r}`: not a web address; write it like https://example.org/dumps")
    catalogue = _catalogue()
    releases = catalogue["dbpedia"]["releases"]
    if (match := _DBPEDIA.fullmatch(source)) and match["release"] in releases:
        if sql:
            raise FetchError(f"{source}: only Wikimedia wikis come as SQL; leave out `sql=True`")
        found = _dbpedia(catalogue["dbpedia"], match["release"], match["language"] or "en", basic)
    elif match := _WIKI.fullmatch(source):
        if basic:
            raise FetchError(f"{source}: only DBpedia releases have basic files; leave out `basic=True`")
        found = _wikimedia(catalogue["wikimedia"], match["wiki"], match["date"] or LATEST, sql)
    else:
        raise FetchError(
            f"{source!r} is not in the catalogue; give one of dbpedia-{', dbpedia-'.join(releases)} "
            "(add -fr for French), a wiki such as frwiki or frwiki-20260101, "
            "or a spaCy pipeline such as en_core_web_sm"
        )
    return [
        Remote(_on(mirror, file.url), file.required, file.checksums and _on(mirror, file.checksums))
        for file in found
    ]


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


def _wikimedia(wikimedia: dict[str, Any], wiki: str, date: str, sql: bool) -> list[Remote]:
    def url(name: str) -> str:
        return str(wikimedia["url"].format(wiki=wiki, date=date, name=name))

    return [
        Remote(url(name), name not in wikimedia["optional"], url(wikimedia["checksums"]))
        for name in wikimedia["sql" if sql else "xml"]
    ]
