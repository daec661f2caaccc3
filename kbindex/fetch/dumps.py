"""Download the files of a DBpedia release or a Wikimedia wiki into one folder."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import requests
from rich import progress as bars
from rich.console import Console

from ..errors import FetchError
from ..util.files import locked
from .catalogue import LATEST, Remote, remotes
from .checksums import Checksum, parse_checksums
from .download import NotOnHostError, Progress, download, new_session, read_text

_DATED = re.compile(r"[a-z_]+-(\d{8})-")


@dataclass(frozen=True, slots=True)
class Fetched:
    """What `fetch_dumps` did."""

    folder: Path
    checked_by: dict[str, str]  # by file name
    missing: list[str]  # addresses of files that the host lacks and a build can do without


def fetch_dumps(
    source: str,
    to: str | os.PathLike[str] | None = None,
    *,
    basic: bool = False,
    sql: bool = False,
    mirror: str | None = None,
    progress: bool = False,
) -> Fetched:
    """Download the dumps of a source. A second run resumes.

    Args:
        source: A DBpedia release or a Wikimedia wiki, named as for `kbindex fetch`.
        to: The folder to download to. By default `dumps/SOURCE`.
        basic: Whether to take only the basic files of a DBpedia release.
        sql: Whether to take a wiki's SQL tables in place of its XML dump.
        mirror: The web address of a mirror to use in place of the usual host.
        progress: Whether to show progress bars.

    Returns:
        The folder, how each file was checked, and the optional files that the host lacks.

    Example:
        >>> from kbindex.fetch import fetch_dumps
        >>> fetched = fetch_dumps("simplewiki")  # doctest: +SKIP
        >>> kbindex.build(fetched.folder, "kb-simple")  # doctest: +SKIP
    """
    files = remotes(source, basic=basic, sql=sql, mirror=mirror)
    folder = Path(to) if to else Path("dumps", source)
    busy = FetchError(f"{folder}: another fetch is writing there; wait for it")
    checked_by, missing = {}, []
    with locked(folder, busy), new_session() as session:
        checksums = _published_checksums(session, files)
        for file in _of_one_date(files, checksums, folder):
            try:
                with _bar(file.name, progress) as advance:
                    checksum = checksums.get(file.name)
                    checked_by[file.name] = download(session, file.url, folder / file.name, checksum, advance)
            except NotOnHostError:
                if file.required or file.name in checksums:
                    raise
                missing.append(file.url)
    return Fetched(folder, checked_by, missing)


def _published_checksums(session: requests.Session, files: list[Remote]) -> dict[str, Checksum]:
    found: dict[str, Checksum] = {}
    for url in dict.fromkeys(file.checksums for file in files if file.checksums):
        try:
            found |= parse_checksums(read_text(session, url))
        except NotOnHostError:
            continue
    return found


def _of_one_date(files: list[Remote], checksums: dict[str, Checksum], folder: Path) -> list[Remote]:
    """A wiki's `latest` files may be of different runs, so take those of the run that its checksums name."""
    if date := max((match[1] for name in checksums if (match := _DATED.match(name))), default=None):
        files = [
            replace(file, url=re.sub(rf"/{LATEST}/([^/]+)-{LATEST}-", rf"/{date}/\1-{date}-", file.url))
            for file in files
        ]
    if wanted := _DATED.match(files[0].name):
        wiki = files[0].name.partition("-")[0]
        for path in folder.glob(f"*{wiki}-*"):
            if (there := _DATED.match(path.name.lstrip("."))) and there[1] != wanted[1]:
                raise FetchError(
                    f"{folder}: holds the dump of {there[1]}, which must not be mixed with that of "
                    f"{wanted[1]}; fetch {wiki}-{there[1]} to it, or choose another folder with `to=`"
                )
    return files


@contextmanager
def _bar(name: str, shown: bool) -> Iterator[Progress]:
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.DownloadColumn(),
        bars.TransferSpeedColumn(),
        bars.TimeRemainingColumn(),
        console=(console := Console(stderr=True)),
        disable=not (shown and console.is_terminal),
        transient=True,
    ) as display:
        task = display.add_task(name, total=None)
        yield lambda done, length: display.update(task, completed=done, total=length)
