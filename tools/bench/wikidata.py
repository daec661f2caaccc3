"""How fast Wikidata's JSON dump is read."""

import bz2
import gzip
import time
from collections.abc import Iterator

from kbindex.readers.records import ReadOptions
from kbindex.readers.wikidata.dump import filtered

from .rows import Row
from .sites import Site, existing

# Real entities, of which 55 have a page in the English Wikipedia: 1 in 11.5, much as in the whole dump.
EXCERPT = "native/wikidata/api-stream-635.jsonl.bz2"
COPIES = 100
TARGET = 300  # MB a second, unpacked


def from_gzip(site: Site) -> Iterator[Row]:
    """By the clock, and by the CPU time of all threads, which other work on the machine affects less."""
    content = bz2.decompress(existing(site.bench.shared / EXCERPT).read_bytes())
    copies, path = site.bench.scaled(COPIES), site.bench.fresh()
    path.write_bytes(gzip.compress(content, 6) * copies)
    started = time.perf_counter(), time.process_time()
    for _ in filtered(path, "enwiki", ReadOptions()):
        pass
    seconds = {"clock": time.perf_counter() - started[0], "CPU time": time.process_time() - started[1]}
    megabytes = len(content) * copies / 1e6
    for name, taken in seconds.items():
        basis = f"target of {TARGET} MB/s"
        yield Row(
            name, (taken,), limit=megabytes / TARGET, basis=basis, amounts=(round(megabytes),), counted="MB"
        )
