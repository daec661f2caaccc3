"""Time the reading of a generated pagelinks table, in the layouts with titles and with target ids.

    python tools/bench/sql_links.py FOLDER [--rows 20000000]

Every row joins two articles, which is the most work; in English Wikipedia fewer than half do.
The time includes loading the tables that pagelinks needs.
"""

import argparse
import gzip
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from kbindex.ingest.budget import Budget
from kbindex.ingest.spill import spill
from kbindex.readers.records import Batch, Kind, ReadOptions, Source
from kbindex.readers.survey import survey

LINKS_A_PAGE, ROWS_A_LINE = 25, 40_000


def write_table(path: Path, name: str, frames: Iterable[pl.DataFrame]) -> None:
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        for number, frame in enumerate(frames):
            if not number:
                columns = "".join(f"  `{column}` blob,\n" for column in frame.columns)
                file.write(f"-- Host: db1    Database: enwiki\nCREATE TABLE `{name}` (\n{columns});\n")
            for part in frame.iter_slices(ROWS_A_LINE):
                rows = part.select(pl.concat_str(pl.all(), separator=",").str.join("),(")).item()
                file.write(f"INSERT INTO `{name}` VALUES ({rows});\n")
        file.write("-- Dump completed on 2024-05-01 12:00:00\n")


def generate(folder: Path, rows: int, by_id: bool) -> None:
    """Rows come in the order of their targets, as in real dumps, and a few targets have most links."""
    random, size = np.random.default_rng(1), max(rows // LINKS_A_PAGE, 2)
    ids = pl.Series(np.arange(1, size + 1) * 3)
    titles = "'Page_\\'" + pl.Series(random.permutation(size)).cast(pl.String) + "\\'_(été)'"
    targets = np.sort((size * random.random(rows) ** 3).astype(np.uint32))

    def links() -> Iterable[pl.DataFrame]:
        for part in np.array_split(targets, rows // 1_000_000 + 1):
            sources = pl.DataFrame({"pl_from": ids.gather(random.integers(size, size=len(part)))})
            if by_id:
                yield sources.with_columns(pl_from_namespace=0, pl_target_id=pl.Series(part + 1))
            else:
                yield sources.with_columns(pl_namespace=0, pl_title=titles.gather(part), pl_from_namespace=0)

    pages = {"page_id": ids, "page_namespace": 0, "page_title": titles, "page_is_redirect": 0}
    tables = {
        "page": [pl.DataFrame(pages)],
        "redirect": [pl.DataFrame(schema=["rd_from", "rd_namespace", "rd_title"])],
        "linktarget": [pl.DataFrame({"lt_id": ids // 3, "lt_namespace": 0, "lt_title": titles})],
        "pagelinks": links(),
    }
    folder.mkdir(parents=True)
    for name, frames in tables.items():
        write_table(folder / f"{name}.sql.gz", name, frames)


def read(source: Source) -> int:
    records = source.read(ReadOptions())
    return sum(r.frame["target"].count() for r in records if isinstance(r, Batch) and r.kind is Kind.LINKS)


def read_and_number(source: Source) -> int:
    """All that a build does with the file."""
    with tempfile.TemporaryDirectory(dir=source.path.parents[1]) as scratch:
        return spill(source, Path(scratch), ReadOptions(), Budget.parse("6GB")).rows[Kind.LINKS]


def pagelinks(folder: Path, rows: int, layout: str) -> Source:
    dumps = folder / f"{layout}-{rows}"
    if not dumps.exists():
        generate(dumps, rows, layout == "ids")
    return next(source for source in survey([dumps]).sources if Kind.LINKS in source.kinds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated dumps are kept")
    parser.add_argument("--rows", type=int, default=20_000_000)
    arguments = parser.parse_args()
    read(pagelinks(arguments.folder, 100, "ids"))  # compiles the kernels
    for layout in ("titles", "ids"):
        for job in (read, read_and_number):
            source = pagelinks(arguments.folder, arguments.rows, layout)
            started, cpu_started = time.perf_counter(), time.process_time()
            rows = job(source)
            seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
            assert rows == arguments.rows
            print(f"{layout:7}{job.__name__:16}{rows / seconds / 1e6:6.2f} M rows/s ({cpu:.1f} s of CPU)")


if __name__ == "__main__":
    main()
