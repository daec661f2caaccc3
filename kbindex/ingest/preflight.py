"""What a build checks before its long work, and before it lets the result replace an index."""

import re
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

from ..errors import BuildError, DumpError
from ..readers.records import DumpFile, ReadOptions, RecordKind
from ..readers.streams import blocks, compression
from ..util.files import free_space
from .stage import BuildState

# Bytes of content for a byte of file.
EXPANSION = {"bzip2": 12.0, "gzip": 6.0, None: 1.0}
_EXPANSION_OF_PROSE = {"bzip2": 5.0, "gzip": 3.0, None: 1.0}
# Bytes on disk for a byte of content: its records, the stages' scratch files and the index.
DISK_FACTORS = {
    "triples": 0.3,
    "wikitext": 1.1,
    "SQL links": 1.0,
    "other SQL": 0.3,
    "vocabulary": 10.0,
    "Wikidata": 0.04,
}
# What the stages write for a record. Links are sorted both ways, and the others may be SPARQL triples.
BYTES_A_RECORD = {
    RecordKind.PAGES: 200,
    RecordKind.CONCEPTS: 500,
    RecordKind.LINKS: 20,
    RecordKind.CATEGORIES: 12,
    RecordKind.TEXTS: 500,
    RecordKind.DESCRIPTIONS: 50,
    RecordKind.FACTS: 190,
    RecordKind.WIKIDATA_IDS: 190,
    RecordKind.ABSTRACTS: 300,
    **dict.fromkeys((RecordKind.REDIRECTS, RecordKind.TYPES, RecordKind.BROADER, RecordKind.TRIPLES), 190),
}
# What even the smallest build takes, with a pipeline.
SMALLEST_NEED = 32 << 20

# How many megabytes of an ignored file to try. A bzip2 block has its own checksum; gzip has one, at the end.
_PROBED = {"bzip2": 2, "gzip": 64}
_COMPRESSED = (".bz2", ".bzip2", ".gz")
# A shard's name gives its range of page ids. In some years a few ids of deleted pages lay between two.
_SHARD = re.compile(r"(?:pages-articles(?:-multistream)?\d+\.xml|\d{4}-\d\d-\d\d)-p(\d+)p(\d+)")
_WIDEST_GAP = 1000
_WIDEST_GAP_OF_EXPORTS = 20_000  # whose names give the ids that are present, not the range that was asked for
# If this many records of a kind match no article, the files are of different dumps.
_MANY = 1000
_COUNT_OF_KIND = {
    RecordKind.REDIRECTS: "redirects",
    RecordKind.ANCHORS: "anchors",
    RecordKind.CATEGORIES: "categories",
}


def require_whole_inputs(dumps: list[Path], ignored: Iterable[Path]) -> None:
    """Damage at its very beginning makes a dump look like some other file, which would be ignored."""
    for dump in dumps:
        for part in dump.glob(".*.part"):
            raise DumpError(f"{part}: an unfinished download; run `kbindex fetch` again, or delete it")
    for path in ignored:
        if kind := compression(path):
            with closing(blocks(path, ReadOptions(chunk_bytes=1 << 20), threads=1)) as content:
                for _ in islice(content, _PROBED[kind]):
                    pass
        elif path.suffix.lower() in _COMPRESSED:
            raise DumpError(f"{path}: cut short or damaged (not {path.suffix} data); download it again")


def require_all_shards(paths: Iterable[Path]) -> None:
    """Without one of its shards, a dump would pass for a smaller wiki."""
    shards = [(int(ids[1]), int(ids[2]), path) for path in paths if (ids := _SHARD.search(path.name))]
    reached = 0
    for first, last, path in sorted(shards):
        if first - reached > (_WIDEST_GAP if "pages-articles" in path.name else _WIDEST_GAP_OF_EXPORTS):
            raise DumpError(
                f"{path}: the shard before it, with pages {reached + 1:,} to {first - 1:,}, is missing; "
                "add it, or pass `partial=True`"
            )
        reached = max(reached, last)


def _format(source: DumpFile) -> str:
    if RecordKind.CONCEPTS in source.kinds:
        return "vocabulary"
    if RecordKind.TEXTS in source.kinds:
        return "wikitext"
    if RecordKind.ITEM_TYPES in source.kinds:
        return "Wikidata"
    if source.wiki:
        return "SQL links" if RecordKind.LINKS in source.kinds else "other SQL"
    return "triples"


def _disk_for(source: DumpFile) -> float:
    name = _format(source)
    expansion = (_EXPANSION_OF_PROSE if name == "wikitext" else EXPANSION)[compression(source.path)]
    return source.path.stat().st_size * expansion * DISK_FACTORS[name]


def require_room(work: Path, unread: list[DumpFile]) -> None:
    """A first guess, from the sizes of the files that are still to be read."""
    _require_free(work, sum(map(_disk_for, unread)))


def require_room_for_stages(work: Path, state: BuildState, staged_bytes: int) -> None:
    """A closer one, from the records. `staged_bytes` are what finished stages of an earlier run take."""
    need = sum(size * state.rows(kind) for kind, size in BYTES_A_RECORD.items())
    _require_free(work, max(need - staged_bytes, 0))


def _require_free(work: Path, size: float) -> None:
    need, free = SMALLEST_NEED + size, free_space(work)
    if need > free:
        raise BuildError(
            f"{work}: the build needs about {need / 1e6:,.0f} MB of disk, and {free / 1e6:,.0f} MB are free; "
            "free some space, or put `index=` on another disk"
        )


def require_filled(state: BuildState) -> None:
    """Refuse an index in which nothing came of a kind of record that the inputs are full of."""
    for kind, count in _COUNT_OF_KIND.items():
        if not state.partial and state.rows(kind) >= _MANY and not state.counts[count]:
            names = ", ".join(source.name for source in state.inputs if source.rows.get(kind.value))
            raise DumpError(
                f"{names}: none of the {state.rows(kind):,} {kind.value} is about an article of the dumps; "
                "give files of one release, or pass `partial=True` if they are excerpts"
            )
