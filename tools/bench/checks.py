"""Targets that are not the time of one call: steps of a build, the first open, kgm's matching, recall."""

import logging.handlers
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

import kbindex
from kbengine import Corpus, GraphSettings, Record
from kbindex.util.arrays import Array, Ragged, unit_rows

from . import jobs, sources
from .peers import clock
from .rows import Row, figure
from .sites import DEMO, WORDS, Site, abstracts, existing, numbered

OPEN = """
import sys, time
from kbengine import Engine
started = time.perf_counter()
Engine.open(sys.argv[1])
print(time.perf_counter() - started)
"""
ODD_SHAPES = {
    "equals signs": "=",
    "mixed symbols": "*(!?§",
    "emoji": "😀",
    "stacked accents": "\u0301\u0316",
    "possessives": "'s",
    "letters and dots": "a.",
}
TOP, QUERY_WORDS = 10, {"a text": WORDS, "eight words": 8}
DIMENSIONS, SUBSPACE = 384, 128  # of generated vectors; real ones, too, fill only a part of their space


def first_open(site: Site) -> Iterator[Row]:
    """In a new process, imports apart."""
    times = [float(subprocess.check_output([sys.executable, "-c", OPEN, site.folder])) for _ in range(5)]
    yield Row("", (statistics.median(times),), limit=0.03, basis="target")


def odd_shapes(site: Site) -> Iterator[Row]:
    """Ten times as long a row of symbols, or of anything without a space, may take ten times as long."""
    engine, sizes = site.engine, tuple(site.bench.scaled(10_000) * 10**power for power in range(3))
    for query in (engine.keyphrases, engine.lookup, engine.topics, engine.link):
        query(site.cut(1)[0])
        for name, unit in ODD_SHAPES.items():
            times = tuple(clock(partial(query, "Paris a" + unit * (size // len(unit)))) for size in sizes)
            basis = "target of linear time: twice ten times the middle size's"
            yield Row(
                f"{query.__name__} / {name}",
                times,
                limit=20 * times[1],
                basis=basis,
                amounts=sizes,
                counted="characters",
            )


def _steps(site: Site, dumps: Path, warming: Path, steps: tuple[str, ...], rate: int) -> Row:
    """The time that a build logs for these steps of its links."""
    log, logged = logging.getLogger("kbindex.build"), logging.handlers.BufferingHandler(1000)
    kbindex.build(warming, site.bench.fresh(), pipeline="blank:en")
    log.setLevel(logging.INFO)
    log.addHandler(logged)
    manifest = kbindex.build(dumps, site.bench.fresh(), pipeline="blank:en")
    log.removeHandler(logged)
    messages = [record.getMessage() for record in logged.buffer]
    seconds = [float(message.split()[-2]) for message in messages if message.startswith(steps)]
    if len(seconds) != len(steps):
        raise RuntimeError(f"the build did not log each of {steps}: {messages}")
    rows = sum(source.rows.get("links", 0) for source in manifest.inputs)
    basis = f"target of {rate:,}/s"
    return Row(
        "", (max(sum(seconds), 0.01),), limit=rows / rate, basis=basis, amounts=(rows,), counted="rows"
    )


def link_lines(site: Site) -> Iterator[Row]:
    """From bzip2 to titles, inlinks, outlinks and PageRank: all that a file of links costs."""
    links, steps = (
        next(existing(site.bench.sample).glob("page_links*")),
        ("Reading", "Numbering", "Inverting"),
    )
    yield _steps(site, links, DEMO, steps, 1_000_000)


def sql_rows(layout: str, site: Site) -> Iterator[Row]:
    """With the loading of the tables that `pagelinks` refers to."""
    dumps, warming = (sources.sql(layout)(site, rows).path for rows in (site.bench.scaled(4_000_000), 1000))
    yield _steps(site, dumps, warming, ("Reading pagelinks",), 1_500_000)


def kgm_matching(site: Site) -> Iterator[Row]:
    """The kernel and the plain version of Algorithm 3, from the same node tables."""
    # These are internal, so a change to them must cost only this row.
    from kbengine.similarity.kgm.matching import match
    from kbengine.similarity.kgm.measure import GraphMatching

    kgm_study: Any = import_module("tools.kgm_study")
    index = site.engine.index
    kgm, texts = GraphMatching(index, GraphSettings.paper()), site.cut(site.bench.scaled(25) + 5)
    graphs = [graph for graph in map(kgm.prepare, kgm_study.analyse(index, numbered(texts))) if len(graph)]
    forms = [
        kgm_study.both_forms(kgm.node_table([a], [b]), a.described.edges, b.described.edges)
        for a, b in combinations(graphs, 2)
    ]
    match(*forms.pop()[0])
    ours = clock(lambda: [match(*fast) for fast, _ in forms])
    plain = clock(lambda: [kgm_study.plain(*slow) for _, slow in forms])
    basis = f"50 times as fast as NetworkX ({figure(plain, 's')})"
    yield Row("", (ours,), limit=plain / 50, basis=basis, amounts=(len(forms),), counted="pairs")


def search_latency(site: Site) -> Iterator[Row]:
    size = site.bench.scaled(100_000)
    corpus = site.engine.corpus(
        site.bench.kept(f"corpus-{size}", lambda path: site.store(site.cut(size), path))
    )
    for name, words in QUERY_WORDS.items():
        _, *times = (
            clock(partial(corpus.search, text)) for text in site.cut(site.bench.scaled(200) + 1, words)
        )
        basis = f"target for the median in {corpus.info().documents:,} documents"
        yield Row(name, (statistics.median(times),), limit=0.05, basis=basis)


def vector_search(site: Site) -> Iterator[Row]:
    """The scan of signs and the rescoring of its candidates, against exact cosines, on generated vectors.

    They lie around 1,000 centres, so that a query's nearest have cosines of about 0.6, as real passages do.
    """
    # These are internal, so a change to them must cost only this row.
    from kbengine.corpus.search.bags import best
    from kbengine.corpus.search.ranking import CANDIDATES
    from kbengine.corpus.search.signs import add_nearness, estimated_cosines, signs_of

    size, rng, block = site.bench.scaled(1_000_000), np.random.default_rng(0), 20_000
    centres = rng.standard_normal((1000, SUBSPACE), np.float32)
    axes = rng.standard_normal((SUBSPACE, DIMENSIONS), np.float32)

    def generated(count: int) -> Array:
        points = rng.choice(centres, count) + 1.2 * rng.standard_normal((count, SUBSPACE), np.float32)
        return unit_rows(points @ axes)

    queries, stored, cosines, words = generated(50), [], [], []
    for start in range(0, size, block):
        vectors = generated(min(block, size - start))
        stored.append(np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8))
        cosines.append(queries @ vectors.T)
        words.append(signs_of(stored[-1]))
    rows, allowed = np.arange(size, dtype=np.uint32), np.ones(size, np.bool_)
    signs = Ragged(np.arange(size + 1) * words[0].shape[1], np.concatenate(words).ravel())
    every, gains = np.concatenate(stored), estimated_cosines(DIMENSIONS)

    def nearest(query: Array) -> Array:
        estimates = np.zeros(size)
        add_nearness(signs, rows, query, gains, estimates)
        near = best(estimates, allowed, CANDIDATES)
        return near[np.argsort(-unit_rows(every[near].astype(np.float32)) @ query)[:TOP]]

    exact = (best(row, allowed, TOP) for row in np.hstack(cosines))
    recall = np.mean([np.isin(wanted, nearest(query)) for query, wanted in zip(queries, exact, strict=True)])
    basis = f"target in {size:,} generated vectors"
    times = [clock(partial(nearest, query)) for query in queries]
    yield Row("median", (statistics.median(times),), limit=0.03, basis=basis)
    yield Row("recall of the top 10", (100 * float(recall),), "%", limit=95, at_least=True, basis=basis)


def _best(corpus: Corpus, query: Record, exhaustive: bool) -> set[str | int]:
    hits = corpus.search(query.text, top=TOP + 1, exhaustive=exhaustive)
    return set([hit.id for hit in hits if hit.id != query.id][:TOP])


def search_recall(site: Site) -> Iterator[Row]:
    """Queries are stored abstracts, whole and eight words of them. Their own documents do not count."""
    texts = abstracts(site.dumps)[: site.bench.scaled(60_000)]
    corpus = site.engine.corpus(site.store(texts, site.bench.fresh()))
    whole = site.rng.sample(numbered(texts), min(20, len(texts)))
    middles = ((record.id, record.text.split()) for record in whole)
    short = [Record(id_, " ".join(words[max(len(words) - 8, 0) // 2 :][:8])) for id_, words in middles]
    for name, queries in zip(QUERY_WORDS, (whole, short), strict=True):
        both = [(_best(corpus, query, True), _best(corpus, query, False)) for query in queries]
        found, wanted = sum(len(exact & fast) for exact, fast in both), sum(len(exact) for exact, _ in both)
        basis = f"target; {found} of the {wanted} exhaustive hits in {len(texts):,} abstracts"
        yield Row(name, (100 * found / wanted,), "%", limit=95, at_least=True, basis=basis)


def duplicates_recall(site: Site) -> Iterator[Row]:
    """The share of the pairs at or over a threshold that come in one group."""
    job = jobs.corpus_with_copies(site, site.bench.scaled(3000))
    corpus = site.engine.corpus(job.path)
    corpus.matrix(file := job.fresh(".npy"), workers=None)
    scores = np.triu(np.load(file), 1)
    for threshold in (0.8, 0.85, 0.9, 0.95):
        groups = corpus.duplicates(threshold=threshold)
        members = (sorted(map(int, [group.id, *(copy.id for copy in group.duplicates)])) for group in groups)
        together = {pair for ids in members for pair in combinations(ids, 2)}
        wanted = set(map(tuple, np.argwhere(scores >= threshold).tolist()))
        found = len(wanted & together)
        basis = f"budget; {found} of {len(wanted)} pairs in {job.amount:,} documents"
        yield Row(str(threshold), (100 * found / len(wanted),), "%", limit=95, at_least=True, basis=basis)
