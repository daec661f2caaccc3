"""Which of Wikimedia's dated runs have every file that is needed. A run publishes its files one by one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..errors import FetchError
from .catalogue import LATEST, Remote, Wiki, Wikidata
from .pages import Listings


def wiki_runs(wiki: Wiki, pages: Listings) -> Iterator[list[Remote]]:
    """The sets of files that would do, the newest first."""
    if wiki.date != LATEST:
        offered = False
        for files in _forms(wiki, pages):
            if wiki.export or pages.offers(files[0]):
                offered = True
                yield files
        if not offered:
            yield wiki.files()  # their download names what is missing
        return
    # The latest checksums may be those of an unfinished run, but a mirror may have no list of folders.
    named = " ".join(pages.checksums(wiki.checksums))
    dates = {*re.findall(r"-(\d{8})-", named), *_dates(wiki.folder, pages)}
    if not dates:
        yield wiki.files()
    for date in sorted(dates, reverse=True):
        for files in _forms(replace(wiki, date=date), pages):
            if all(map(pages.offers, files)):
                yield files


def _forms(wiki: Wiki, pages: Listings) -> Iterator[list[Remote]]:
    """The classic dump comes first: it is smaller than the export, which has talk and user pages too."""
    if not wiki.export:
        yield wiki.files()
    if wiki.sql:
        return
    # The export's checksums appear when it is complete, and are the list of its shards.
    listing = wiki.export_checksums
    names = [name for name in pages.checksums(listing) if re.fullmatch(r"\w[\w-]*\.xml\.bz2", name)]
    if names:
        names.sort(key=lambda name: [int(number) for number in re.findall(r"\d+", name)])
        folder = listing.rpartition("/")[0]
        yield [*(Remote(f"{folder}/{name}", True, listing) for name in names), *wiki.tables()]
    elif wiki.export:
        raise pages.failures.get(listing) or FetchError(
            f"{listing}: not on the host, so that export is unfinished or gone; "
            f"fetch {wiki.name} for the newest dump"
        )


def wikidata_runs(wikidata: Wikidata, pages: Listings) -> Iterator[list[Remote]]:
    """The JSON dumps, newest first. Most folders hold other dumps, and a file may be of a later day."""
    dates = _dates(wikidata.folder, pages) if wikidata.date == LATEST else [wikidata.date]
    if failure := pages.failures.get(wikidata.folder):
        raise failure  # the undated file has no checksum, and is replaced every week
    found = False
    for date in dates:
        folder = f"{wikidata.folder}{date}/"
        names = pages.links(folder)
        for name in filter(wikidata.is_dump, names):
            lists = [folder + other for other in names if wikidata.is_checksums(other)]
            found = True
            listing = next(
                (url for url in lists if name in pages.checksums(url)), lists[0] if lists else None
            )
            yield [Remote(folder + name, True, listing)]
    if not found:
        yield wikidata.files()


def _dates(folder: str, pages: Listings) -> list[str]:
    return sorted((name for name in pages.links(folder) if re.fullmatch(r"\d{8}", name)), reverse=True)
