"""What kbindex is timed beside: other tools, and the plain way of doing a job."""

import hashlib
import json
import math
import re
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import zstandard
from pyoxigraph import QueryResultsFormat, QuerySolutions, Store

from kbindex.store.pipelines import locate
from kbindex.util.files import sync_tree

from .jobs import Job
from .processes import run
from .sites import WORDS, Bench

HERE = Path(__file__).parent
LONGEST_NAME = 6


@dataclass(frozen=True)
class Peer:
    name: str
    seconds: Callable[[Job], float | None]  # None where it is not installed
    recorded: float | None = None  # its rate on 2 cores of an AMD EPYC, which then stands in


def clock(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


@cache
def _process(bench: Bench) -> "subprocess.Popen[str]":
    command = [str(bench.peers), "-P", str(HERE / "peer_process.py")]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    return bench.running.enter_context(process)


def _remote(peer: str, other_model: str | None = None) -> Callable[[Job], float | None]:
    """The function of this name in peer_process.py."""

    def seconds(job: Job) -> float | None:
        if not (bench := job.site.bench).peers:
            return None
        process = _process(bench)
        assert process.stdin and process.stdout
        model = str(locate("en_core_web_sm")) if peer == "textrank" else other_model or bench.model
        fields = {
            "peer": peer,
            "model": model,
            "path": str(job.path),
            "items": job.items,
            "stored": job.stored,
        }
        print(json.dumps(fields), file=process.stdin, flush=True)
        if not (answer := process.stdout.readline()):
            _process.cache_clear()
            raise RuntimeError(f"the peer {peer} failed")
        return None if answer == "null\n" else float(answer)

    return seconds


def _wikipedia2vec(job: Job) -> float | None:
    python = job.site.bench.peers
    if not python or not (program := python.with_name("wikipedia2vec")).exists():
        return None
    database, dictionary = job.fresh(), job.fresh()
    steps = {
        "build-dump-db": (job.path, database),
        "build-dictionary": (database, dictionary),
        "build-link-graph": (database, dictionary, job.fresh()),
        "build-mention-db": (database, dictionary, job.fresh()),
    }
    return sum(run(program, step, *paths, "--pool-size", 2).seconds for step, paths in steps.items())


def _plain_build(job: Job) -> float:
    return run(sys.executable, "-P", HERE / "plain_build.py", job.path, job.fresh()).seconds


def _ngrams(job: Job) -> float:
    """The longest name at each word, from a dict of up to 200,000 of the index's titles."""
    index = job.engine.index
    step = len(index) // 200_000 + 1
    names = {tuple(index.title(entity).lower().split("_")): entity for entity in range(0, len(index), step)}

    def spot(text: str) -> list[int]:
        words = tuple(re.findall(r"\w+", text.lower()))
        grams = ((words[at : at + n] for n in range(LONGEST_NAME, 0, -1)) for at in range(len(words)))
        return [names[name] for each in grams if (name := next(filter(names.__contains__, each), None))]

    return clock(lambda: list(map(spot, job.items)))


def _sets(job: Job) -> float:
    index = job.engine.index

    def milne_witten(pair: tuple[str, str]) -> float:
        few, many = sorted((set(index.inlinks(index.resolve(name)).tolist()) for name in pair), key=len)
        if not (common := len(few & many)):
            return 0
        return max(1 - math.log(len(many) / common) / math.log(len(index) / len(few)), 0)

    return clock(lambda: list(map(milne_witten, job.pairs)))


def _oxigraph(job: Job) -> float:
    store = Store.read_only(str(next(job.site.folder.glob("data-*/graph"))))

    def answer(query: str) -> object:
        rows = store.query(query, prefixes={"rdfs": "http://www.w3.org/2000/01/rdf-schema#"})
        assert isinstance(rows, QuerySolutions)
        return json.loads(rows.serialize(format=QueryResultsFormat.JSON) or "")

    list(map(answer, job.items))  # so that its store is as warm as kbindex's
    return clock(lambda: list(map(answer, job.items)))


def _sha256(job: Job) -> float:
    def digest(path: Path) -> object:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256")

    return clock(lambda: [digest(path) for path in job.site.folder.rglob("*") if path.is_file()])


def _tar(job: Job) -> float:
    def pack() -> None:
        with zstandard.open(job.fresh(), "wb") as file, tarfile.open(fileobj=file, mode="w|") as tar:
            tar.add(job.path, "index")

    return _sha256(job) + clock(pack)


def _untar(job: Job) -> float:
    def unpack() -> None:
        with zstandard.open(job.path, "rb") as file, tarfile.open(fileobj=file, mode="r|") as tar:
            tar.extractall(folder := job.fresh(), filter="data")
        sync_tree(folder)  # as `unpack` must, before it replaces an index

    return _sha256(job) + clock(unpack)


BM25S = Peer("bm25s", _remote("bm25s"))
DATASKETCH = Peer("datasketch's MinHash LSH", _remote("datasketch"))
MINILM = Peer("all-MiniLM-L6-v2", _remote("minilm"), 38 * WORDS)
MPNET = Peer("all-mpnet-base-v2", _remote("minilm", "sentence-transformers/all-mpnet-base-v2"), 7 * WORDS)
NGRAMS = Peer("plain n-gram look-up", _ngrams)
OXIGRAPH = Peer("Oxigraph alone", _oxigraph)
PLAIN_BUILD = Peer("the plain build", _plain_build)
PYTEXTRANK = Peer("PyTextRank", _remote("textrank"), 4300)
SETS = Peer("Milne-Witten on Python sets", _sets)
SHA256 = Peer("hashlib", _sha256)
TAR = Peer("tarfile, zstandard and hashlib", _tar)
UNTAR = Peer("zstandard, tarfile, hashlib and fsync", _untar)
WIKIPEDIA2VEC = Peer("wikipedia2vec", _wikipedia2vec)
YAKE = Peer("YAKE", _remote("yake"), 18_100)
READERS = {
    suffix: Peer(name, _remote("read"))
    for suffix, name in {
        "pdf": "pypdf",
        "docx": "python-docx",
        "html": "Beautiful Soup",
        "csv": "pandas on CSV",
        "xlsx": "pandas on Excel",
        "parquet": "pandas on Parquet",
    }.items()
}
