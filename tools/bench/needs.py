"""The memory and disk that a build from each source needs."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from . import sources
from .jobs import Maker
from .processes import KBINDEX, run
from .rows import Row, figure
from .sites import Site

SOURCES: dict[str, tuple[Maker, int]] = {
    "DBpedia": (sources.dbpedia, 100_000),
    "XML": (sources.xml, 100_000),
    "XML and Wikidata": (sources.wiki_with_wikidata, 700_000),
    "SQL": (sources.sql("ids"), 50_000_000),
    "SKOS": (sources.skos, 200_000),
    "a table": (sources.table, 200_000),
}


def _megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 2**20


def needs(source: str, site: Site) -> Iterator[Row]:
    """The peak on disk is the most by which the free space fell, so nothing else may write meanwhile."""
    make, size = SOURCES[source]
    job, index = make(site, site.bench.scaled(size)), site.bench.fresh()
    before = least = shutil.disk_usage(index.parent).free
    with ThreadPoolExecutor(1) as pool:
        build = pool.submit(
            run, KBINDEX, "build", job.path, "--index", index, "--pipeline", "blank:en", "--encoder", "none"
        )
        while not wait([build], 0.1).done:
            least = min(least, shutil.disk_usage(index.parent).free)
    usage = build.result()
    basis = f"{figure(_megabytes(job.path), 'MB')} of files, built in {figure(usage.seconds, 's')}"
    peaks = {"private memory": usage.private_mb, "disk": (before - least) / 2**20, "index": _megabytes(index)}
    for name, megabytes in peaks.items():
        yield Row(name, (megabytes,), "MB", basis=basis, amounts=(job.amount,), counted=job.counted)
