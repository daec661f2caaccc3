"""How long each view of the web page takes to answer, on a stored corpus.

    python -m tools.bench.web --index DIR --corpus DIR

It starts a server with its default workers. The first visit of each view is timed in order, and so includes
what a worker loads for it. Then come fresh visits, each with another document, query, entity or filter
taken from the corpus. The CPU time is that of all the server's processes, and so holds on a busy machine.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import psutil

from kbengine import Engine, SearchFilter

from .processes import HOST, serving

LIMIT = 300  # ms
NOT_YET = 202
Views = dict[str, tuple[str, dict[str, object]]]  # a name, with its path and parameters


def rounds(index: Path, folder: Path, count: int) -> Iterator[Views]:
    """Entities are drawn from the 200 in most documents, which are the dearest to show."""
    chance = random.Random(0)
    with Engine.open(index) as engine:
        corpus = engine.corpus(folder)
        common = [each.entity for each in corpus.entities(top=200, rank="documents") if each.entity]
        for at, entity in enumerate(chance.choices(common, k=count)):
            found = corpus.search(top=50, only=SearchFilter(entities=(entity,)))
            a, b = (hit.id for hit in chance.choices(found, k=2))
            words = [word for word in corpus.show(a).text.split() if word.isalpha() and len(word) > 3]
            query = " ".join(chance.choices(words or [entity], k=3))
            yield {
                "overview": ("collection", {}),
                "overview, filtered": ("collection", {"entity": entity}),
                "all documents": ("search", {"page": at + 1}),
                "search": ("search", {"text": query}),
                "search, next page": ("search", {"text": query, "page": 2}),
                "search, filtered": ("search", {"text": query, "entity": entity}),
                "search, with reasons": ("search", {"text": query, "explain": 1}),
                "more like this": ("search", {"id": a}),
                "document": ("entities", {"id": a}),
                **{tab: (tab, {"id": a}) for tab in ("keyphrases", "subjects", "topics", "graph")},
                "comparison": ("compare", {"a_id": a, "b_id": b}),
                "entity": ("entity", {"entity": entity}),
                "inlinks": ("members", {"inlinks": entity}),
                "names as typed": ("names", {"typed": entity[:3]}),
                "map": ("map", {}),
                "map, filtered": ("map", {"entity": entity}),
                "clusters": ("clusters", {}),
                "a cluster's documents": ("search", {"cluster": at % 2 + 1, "page": at // 2 + 1}),
            }


def visit(port: int, path: str, parameters: dict[str, object]) -> None:
    with closing(HTTPConnection(HOST, port)) as connection:
        status = NOT_YET
        while status == NOT_YET:
            connection.request("GET", f"/{path}?{urlencode(parameters)}")
            reply = connection.getresponse()
            status, _ = reply.status, reply.read()
    if status != 200:
        raise SystemExit(f"/{path} with {parameters} gave the status {status}")


def cpu_seconds(server: psutil.Process) -> float:
    seconds = 0.0
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])  # with its children that have ended
    return seconds


def measure(index: Path, corpus: Path, count: int) -> Iterator[str]:
    planned = list(rounds(index, corpus, count + 1))
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in planned[0]}
    with serving(index, "--corpus", corpus) as served:
        server, started = psutil.Process(served.pid), time.perf_counter()
        visit(served.port, "map", {})  # or the search for clusters would count towards the views below
        ready, spent = time.perf_counter() - started, sum(server.cpu_times()[2:4])
        for views in planned:
            for name, (path, parameters) in views.items():
                before, started = cpu_seconds(server), time.perf_counter()
                visit(served.port, path, parameters)
                wall = time.perf_counter() - started
                times[name].append((1000 * wall, 1000 * (cpu_seconds(server) - before)))
    yield f"The first map came {ready:.1f} s after the start. Finding its clusters took {spent:.1f} CPU s.\n"
    yield f"| View | First, ms | First, CPU ms | Median, ms | Median, CPU ms | Worst, ms | Under {LIMIT} ms |"
    yield "|---" * 7 + "|"
    for name, (first, *fresh) in times.items():
        wall, cpu = map(statistics.median, zip(*fresh, strict=True))
        cells = " | ".join(f"{each:,.0f}" for each in (*first, wall, cpu, max(fresh)[0]))
        yield f"| {name} | {cells} | {'yes' if wall < LIMIT else 'CPU only' if cpu < LIMIT else 'no'} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--index", type=Path, required=True)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--visits", type=int, default=9, help="fresh ones, of each view")
    given = parser.parse_args()
    sys.stdout.write("\n".join(measure(given.index, given.corpus, given.visits)) + "\n")


if __name__ == "__main__":
    main()
