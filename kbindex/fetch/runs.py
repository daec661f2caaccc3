"""Which of Wikimedia's dated runs have every file that is needed. A run publishes its files one by one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..errors import FetchError
from .catalogue import LATEST, Remote, Wiki, Wikidata
from .listings import Listings


def wiki_runs(wiki: Wiki, listings: Listings) -> Iterator[list[Remote]]:
    """The sets of files that would do, the newest first."""
    if wiki.date != LATEST:
        offered = False
        for files in _forms(wiki, listings):
            if wiki.export or listings.offers(files[0]):
                offered = True
                yield files
        if not offered:
            yield wiki.files()  # their download names what is missing
        return
    # The latest checksums may be those of an unfinished run, but a mirror may have no list of folders.
    named = " ".join(listings.checksums(wiki.checksums))
    dates = {*re.findall(r"-(\d{8})-", named), *_dates(wiki.folder, listings)}
    if not dates:
        yield wiki.files()
    for date in sorted(dates, reverse=True):
        for files in _forms(replace(wiki, date=date), listings):
            if all(map(listings.offers, files)):
                yield files


def _forms(wiki: Wiki, listings: Listings) -> Iterator[list[Remote]]:
    """The classic dump comes first: it is smaller than the export, which has talk and user pages too."""
    if not wiki.export:
        yield wiki.files()
    if wiki.sql:
        return
    # The export's checksums appear when it is complete, and are the list of its shards.
    listing = wiki.export_checksums
    names = [name for name in listings.checksums(listing) if re.fullmatch(r"\w[\w-]*\.xml\.bz2", name)]
    if names:
        names.sort(key=lambda name: [int(number) for number in re.findall(r"\d+", name)])
        folder = listing.rpartition("/")[0]
        yield [*(Remote(f"{folder}/{name}", True, listing) for name in names), *wiki.tables()]
    elif wiki.export:
        raise listings.failures.get(listing) or FetchError(
            f"{listing}: not on the host, so that export is unfinished or gone; "
            f"fetch {wiki.name} for the newest dump"
        )


def wikidata_runs(wikidata: Wikidata, listings: Listings) -> Iterator[list[Remote]]:
    """The JSON dumps, newest first. Most folders hold other dumps, and a file may be of a later day."""
    dates = _dates(wikidata.folder, listings) if wikidata.date == LATEST else [wikidata.date]
    if failure := listings.failures.get(wikidata.folder):
        raise failure  # the undated file has no checksum, and is replaced every week
    found = False
    for date in dates:
        folder = f"{wikidata.folder}{date}/"
        names = listings.links(folder)
        for name in filter(wikidata.is_dump, names):
            lists = [folder + other for other in names if wikidata.is_checksums(other)]
            found = True
            listing = next(
                (url for url in lists if name in listings.checksums(url)), lists[0] if lists else None
            )
            yield [Remote(folder + name, True, listing)]
    if not found:
        yield wikidata.files()


def _dates(folder: str, listings: Listings) -> list[str]:
    return sorted((name for name in listings.links(folder) if re.fullmatch(r"\d{8}", name)), reverse=True)
