"""Time searches on a corpus, and count how much of the exhaustive top 10 they find.

    python tools/bench/search.py CORPUS --index KB [--abstracts long_abstracts_en.ttl.bz2 [--limit N]]

With --abstracts, those are added to CORPUS first. The queries are stored documents drawn at random: each
whole, and eight words from its middle. The document that a query came from is not counted as a hit.
"""

import argparse
import bz2
import random
import statistics
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from kbengine import Corpus, Engine, Record
from kbengine.corpus.storage.snapshot import reading

TOP, SHORT = 10, 8


def abstracts(path: Path) -> Iterator[Record]:
    with bz2.open(path, "rt", encoding="utf-8", newline="\n") as file:
        for line in file:
            if line.startswith("<"):
                title = line[: line.index(">")].partition("/resource/")[2]
                yield Record(title, line[line.index('"') + 1 : line.rindex('"')].replace('\\"', '"'))


def shortened(record: Record) -> Record:
    words = record.text.split()
    return Record(record.id, " ".join(words[max(len(words) - SHORT, 0) // 2 :][:SHORT]))


def latency(corpus: Corpus, queries: list[Record]) -> str:
    corpus.search(queries[0].text)
    times = []
    for query in queries:
        wall, cpu = time.perf_counter(), time.process_time()
        corpus.search(query.text)
        times.append((1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)))
    walls, cpus = zip(*times, strict=True)
    return (
        f"median {statistics.median(walls):.1f} ms ({statistics.median(cpus):.1f} of CPU), "
        f"95th percentile {statistics.quantiles(walls, n=20)[-1]:.1f} ms"
    )


def recall(corpus: Corpus, queries: list[Record]) -> str:
    def best(query: Record, exhaustive: bool) -> set[str | int]:
        hits = corpus.search(query.text, top=TOP + 1, exhaustive=exhaustive)
        return set([hit.id for hit in hits if hit.id != query.id][:TOP])

    found = wanted = 0
    for query in queries:
        exact = best(query, True)
        found, wanted = found + len(exact & best(query, False)), wanted + len(exact)
    return f"{found} of {wanted} exhaustive hits found, {found / max(wanted, 1):.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--index", type=Path)
    parser.add_argument("--abstracts", type=Path)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--queries", type=int, default=200, help="of each kind, to time")
    parser.add_argument("--exhaustive", type=int, default=20, help="how many of them to check; 0 for none")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with Engine.open(options.index) as engine:
        corpus = engine.corpus(options.corpus)
        if options.abstracts:
            print(corpus.add(islice(abstracts(options.abstracts), options.limit), workers=None))
        with reading(options.corpus) as store:
            rows = store.live_rows().tolist()
            drawn = random.Random(options.seed).sample(rows, min(options.queries, len(rows)))
            whole = list(map(store.record, drawn))
        print(f"{len(rows):,} documents")
        for name, queries in (("whole texts", whole), (f"{SHORT} words", list(map(shortened, whole)))):
            print(f"{name}: {latency(corpus, queries)}", flush=True)
            if options.exhaustive:
                print(f"{name}: {recall(corpus, queries[: options.exhaustive])}", flush=True)


if __name__ == "__main__":
    main()
