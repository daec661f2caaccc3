"""Make a smaller knowledge base from a folder of DBpedia dumps, to see how results depend on its size.

    python tools/subsample.py DUMPS OUT --share 0.25 && kbindex build OUT --partial --index kb-quarter

A seeded share of the pages keep their links, abstracts and anchors. The ontology, types, redirects,
disambiguations and categories stay whole. Labels and page ids are left out, so that the only entities are
those that the remaining files mention.
"""

import argparse
import hashlib
import shutil
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

import numpy as np

from kbindex.names.titles import title_of
from kbindex.readers.records import ReadOptions, RecordKind
from kbindex.readers.streams import chunks
from kbindex.readers.survey import survey

BY_PAGE = {RecordKind.LINKS, RecordKind.ABSTRACTS}
LEFT_OUT = {RecordKind.PAGES, RecordKind.NAMES, RecordKind.PAGE_IDS}


def subsample(dumps: Path, out: Path, share: float, *, seed: int = 0, held_out: Collection[str] = ()) -> None:
    """Fill the new folder `out`. Pages whose titles are in `held_out` lose their links and abstracts too."""
    sources = survey([dumps]).sources
    out.mkdir(parents=True)
    random, held = np.random.default_rng(seed), frozenset(held_out)

    @cache
    def is_kept(subject: bytes) -> bool:
        title = title_of(subject.decode(errors="replace").strip("<>"))
        digest = hashlib.blake2b(f"{seed} {title}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "big") < share * 2**64 and title not in held

    def of_kept_pages(lines: list[bytes]) -> list[bytes]:
        return [line for line in lines if is_kept(line[: line.find(b" ")])]

    def at_random(lines: list[bytes]) -> list[bytes]:
        # An anchor's line names the page that it leads to, and not the page that it is on.
        return [lines[at] for at in np.flatnonzero(random.random(len(lines)) < share).tolist()]

    for source in sources:
        source.release()
        if source.kinds & BY_PAGE:
            _filter(source.path, out, of_kept_pages)
        elif RecordKind.ANCHORS in source.kinds:
            _filter(source.path, out, at_random)
        elif not source.kinds <= LEFT_OUT:
            shutil.copyfile(source.path, out / source.path.name)


def _filter(path: Path, out: Path, choose: Callable[[list[bytes]], list[bytes]]) -> None:
    with (out / path.name.removesuffix(".bz2").removesuffix(".gz")).open("wb") as file:
        for chunk in chunks(path, ReadOptions()):
            lines = chunk.removesuffix(b"\n").split(b"\n")
            file.write(b"\n".join([*choose(lines), b""]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dumps", type=Path, help="a folder of DBpedia dumps")
    parser.add_argument("out", type=Path, help="a folder to make")
    parser.add_argument("--share", type=float, default=0.25, help="of the pages, from 0 to 1")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not 0 < arguments.share <= 1:
        parser.error("--share must be above 0, and at most 1")
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists; name a new folder")
    subsample(arguments.dumps, arguments.out, arguments.share, seed=arguments.seed)
