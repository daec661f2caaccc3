"""Time bulk work on texts of 80 words, as LP50's are: `corpus add`, `lookup`, and pairs.

python tools/bench/bulk.py ../shared INDEX

Build INDEX from the sample with `--pipeline blank:en`, or `lookup` will run the tagger.
"""

import argparse
import bz2
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import psutil
from timing import KBINDEX

from kbengine import Engine, GraphSettings
from kbengine.similarity import DEFAULT_METHOD, measure

sys.path.append(str(Path(__file__).parents[1]))
import kgm_study

WORDS = 80
PAIRED, PAIRED_BY_KGM = 1000, 30  # documents, all pairs of which are compared


def texts_of(shared: Path, count: int) -> list[str]:
    """Pieces of the sample's abstracts and the evaluation sets. They overlap only if there are too few."""
    with bz2.open(shared / "kb/dbpedia-en/long_abstracts_en.ttl.bz2", "rt", encoding="utf-8") as lines:
        whole = [line.partition('> "')[2].rpartition('"@')[0].replace('\\"', '"') for line in lines]
    for path in sorted(shared.glob("eval/*/*/documents.jsonl")):
        with path.open(encoding="utf-8") as lines:
            whole += [json.loads(line)["text"] for line in lines]
    random.Random(0).shuffle(whole)
    words = re.findall(r"\S+", " ".join(whole))
    step = min(WORDS, (len(words) - WORDS) // count)
    return [" ".join(words[start : start + WORDS]) for start in range(0, count * step, step)]


def saved(texts: list[str], path: Path) -> Path:
    path.write_text("".join(json.dumps({"id": at, "text": text}) + "\n" for at, text in enumerate(texts)))
    return path


def private_mb(process: psutil.Process) -> float:
    """Of a process and its workers, without the mapped index, which they share."""
    try:
        sizes = [each.memory_info() for each in (process, *process.children(recursive=True))]
    except psutil.NoSuchProcess:
        return 0
    return sum(size.rss - getattr(size, "shared", 0) for size in sizes) / 2**20


def timed(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command."""
    started, peak = time.perf_counter(), 0.0
    process = psutil.Popen([KBINDEX, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while True:
        peak = max(peak, private_mb(process))
        try:
            if process.wait(0.25):
                sys.exit(f"{arguments} failed")
            return time.perf_counter() - started, peak
        except psutil.TimeoutExpired:
            continue


def report(name: str, count: int, seconds: float, peak: float) -> None:
    rate = count * WORDS / seconds
    print(f"{name:10} {count:9,} documents {seconds:6.1f} s {rate:9,.0f} words a second {peak:6,.0f} MB")


def time_pairs(engine: Engine, texts: list[str]) -> None:
    documents = kgm_study.analyse(engine.index, [argparse.Namespace(text=text) for text in texts[:PAIRED]])
    default = measure(engine.index, DEFAULT_METHOD, GraphSettings())
    profiles = list(map(default.prepare, documents))
    pairs = np.column_stack(np.triu_indices(len(profiles), 1))
    default.scores(profiles, pairs[:10])  # loads the kernels
    started = time.perf_counter()
    default.scores(profiles, pairs)
    print(f"{DEFAULT_METHOD}: {len(pairs) / (time.perf_counter() - started):,.0f} pairs a second")

    kgm = measure(engine.index, "kgm", GraphSettings.paper())
    graphs = list(filter(len, map(kgm.prepare, documents[:PAIRED_BY_KGM])))
    kgm.score(*graphs[:2])
    cases = [
        (kgm.node_table([a], [b]), a.described.edges, b.described.edges) for a, b in combinations(graphs, 2)
    ]
    print("kgm: ", end="")
    kgm_study.report_speed(cases)
    pairs, started = list(combinations(range(len(graphs)), 2)), time.perf_counter()
    kgm.scores(graphs, pairs)
    print(f"kgm with its node tables: {len(pairs) / (time.perf_counter() - started):,.0f} pairs a second")


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("index", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000], metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the largest corpus")
    arguments = parser.parse_args()
    if arguments.keep and arguments.keep.exists():
        parser.error(f"{arguments.keep} exists already")
    sizes, index = sorted(set(arguments.sizes)), ("--index", arguments.index)
    texts = texts_of(arguments.shared, sizes[-1])

    few = saved(texts[:20], scratch / "few.jsonl")  # compiles the kernels
    timed("corpus", "add", few, "--corpus", scratch / "few", *index)
    timed("lookup", few, "--json", *index)
    for size in sizes:
        file, corpus = saved(texts[:size], scratch / "texts.jsonl"), scratch / str(size)
        report("corpus add", size, *timed("corpus", "add", file, "--corpus", corpus, *index))
        stored = sum(path.stat().st_size for path in corpus.rglob("*"))
        print(f"{'':10} {stored / 2**20:9,.0f} MB on disk", flush=True)
    if arguments.keep:
        shutil.move(corpus, arguments.keep)
    report("lookup", size, *timed("lookup", file, "--json", *index))
    time_pairs(Engine.open(arguments.index), texts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
