"""Download the files of a DBpedia release, a Wikimedia wiki or Wikidata into one folder."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich import progress as bars
from rich.console import Console

from ..errors import FetchError
from ..util.files import locked
from .catalogue import Remote, Wiki, look_up
from .download import NotOnHostError, Progress, download, new_session
from .listings import Listings
from .runs import wiki_runs, wikidata_runs

_CONTACT_VARIABLE = "KBINDEX_CONTACT"
_DATED = re.compile(r"([a-z_]+)-(\d{4}-?\d\d-?\d\d|latest)-")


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
    contact: str | None = None,
    allow_missing: bool = False,
    progress: bool = False,
) -> Fetched:
    """Download the dumps of a source. A second run resumes.

    Args:
        source: A DBpedia release, a Wikimedia wiki or `wikidata`, named as for `kbindex fetch`.
        to: The folder to download to. By default `dumps/SOURCE`.
        basic: Whether to take only the basic files of a DBpedia release.
        sql: Whether to take a wiki's SQL tables in place of its XML dump.
        mirror: The web address of a mirror to use in place of the usual host.
        contact: Your email or web address, which Wikimedia asks of those who download. No other source
            gets it. By default `$KBINDEX_CONTACT`.
        allow_missing: Whether to succeed though the host lacks files that a build can do without.
        progress: Whether to show progress bars.

    Returns:
        The folder, how each file was checked, and the files that were allowed to be missing.

    Example:
        >>> from kbindex.fetch import fetch_dumps
        >>> fetched = fetch_dumps("simplewiki")  # doctest: +SKIP
        >>> kbindex.build(fetched.folder, "kb-simple")  # doctest: +SKIP
    """
    wanted = look_up(source, basic=basic, sql=sql, mirror=mirror)
    contact = None if isinstance(wanted, list) else contact or os.environ.get(_CONTACT_VARIABLE)
    folder = Path(to) if to else Path("dumps", source)
    busy = FetchError(f"{folder}: another fetch is writing there; wait for it")
    checked_by, missing = {}, []
    with locked(folder, busy), new_session(contact) as session:
        listings = Listings(session)
        if isinstance(wanted, list):
            files = wanted
        else:
            runs = (
                wiki_runs(wanted, listings) if isinstance(wanted, Wiki) else wikidata_runs(wanted, listings)
            )
            files = _run_for(folder, source, runs)
        for file in files:
            checksum = listings.checksum(file)
            why = (
                "its checksum could not be read"
                if file.checksums in listings.failures
                else "no checksum was found"
            )
            try:
                with _bar(file.name, progress) as advance:
                    checked_by[file.name] = download(
                        session, file.url, folder / file.name, checksum, advance, why
                    )
            except NotOnHostError:
                if file.required:
                    raise
                missing.append(file.url)
    if missing and not allow_missing:
        raise FetchError(
            f"not on the host: {', '.join(missing)}. The other files are in {folder}, and build an index "
            "with fewer features; pass `allow_missing=True` to accept that, or try a `mirror=`"
        )
    return Fetched(folder, checked_by, missing)


def _run_for(folder: Path, source: str, runs: Iterable[list[Remote]]) -> list[Remote]:
    """The newest run, or the one that the folder has begun. Two must never be mixed."""
    held = {path.name: match for path in folder.iterdir() if (match := _DATED.match(path.name.lstrip(".")))}
    refusal = None
    for files in runs:
        if not (wanted := _DATED.match(files[0].name)):
            return files
        wiki, date = wanted[1], wanted[2].replace("-", "")
        own = {name: match[2] for name, match in held.items() if match[1] == wiki}
        other_dates = [there for there in own.values() if there.replace("-", "") != date]
        # An export's dates have hyphens, and a classic dump's have none.
        other_forms = [there for name, there in own.items() if ".xml" in name and there != wanted[2]]
        clashes = other_dates or (other_forms if ".xml" in files[0].name else [])
        if not clashes:
            return files
        refusal = refusal or FetchError(
            f"{folder}: holds the dump of {clashes[0]}, which must not be mixed with that of "
            f"{wanted[2]}; fetch {wiki}-{clashes[0]} to it, or choose another folder with `to=`"
        )
        if other_dates and not any(name.endswith(".part") for name in own):
            break
    raise refusal or FetchError(
        f"{source}: no run on the host has all its files yet; try later, or give a date or another `mirror=`"
    )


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
