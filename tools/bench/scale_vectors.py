"""Show that the scan of signs finds the nearest of a million generated vectors.

Each is a real passage's vector, moved by the differences between others. So they lie in clusters, and vary
along the directions that the encoder's do. The queries are real texts, encoded.
"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from kbengine import Corpus
from kbengine.corpus.search.bags import best
from kbengine.corpus.search.ranking import CANDIDATES
from kbengine.corpus.search.signs import add_nearness, estimated_cosines, signs_of
from kbengine.corpus.storage.snapshot import reading
from kbengine.corpus.storage.table import AnalysisTable
from kbindex.util.arrays import Array, Ragged, quantised, unit_rows

from .rows import Row
from .scale_queries import SEARCH_SECONDS, short_queries, timed, whole_texts

REAL, QUERIES, TOP = 10_000, 50, 10
SPREAD = 0.4  # which leaves a vector a cosine of about 0.8 with the real one
_AT_ONCE = 20_000


def generated(real: Array, size: int) -> Iterator[Array]:
    """In 8 bits, as a corpus stores them."""
    chance = np.random.default_rng(0)
    for start in range(0, size, _AT_ONCE):
        own, a, b, c, d = real[chance.integers(len(real), size=(5, min(_AT_ONCE, size - start)))]
        yield quantised(own + SPREAD * (a - b + c - d))


def rows(corpus: Corpus, sets: Path, size: int) -> Iterator[Row]:
    encoder = corpus.index.encoder
    assert encoder
    with reading(corpus.folder) as snapshot:
        real = AnalysisTable(snapshot.packed_analyses(snapshot.live_rows()[:REAL])).passages.values
    shapes = {"short queries": short_queries(sets), "whole texts": whole_texts(sets)}
    queries = unit_rows(
        encoder.encode([text for own in shapes.values() for text in own[:QUERIES]]).astype("f4")
    )
    bits, cosines = [], []
    for vectors in generated(real, size):
        bits.append(signs_of(vectors))
        cosines.append(queries @ unit_rows(vectors.astype(np.float32)).T)
    words, everything = np.concatenate(bits), np.ones(size, np.bool_)
    signs = Ragged(words.shape[1] * np.arange(size + 1), words.ravel())
    numbers, gains = np.arange(size, dtype=np.uint32), estimated_cosines(real.shape[1])

    def candidates(query: Array) -> Array:
        scores = np.zeros(size)
        add_nearness(signs, numbers, query, gains, scores)
        return best(scores, everything, CANDIDATES)

    name = f"{size:,} generated vectors"
    yield timed(f"{name}: scan", (partial(candidates, query) for query in cycle(queries)), SEARCH_SECONDS)
    recalls = [
        np.isin(
            best(np.concatenate([each[at] for each in cosines]), everything, TOP), candidates(query)
        ).mean()
        for at, query in enumerate(queries)
    ]
    for shape, own in zip(shapes, np.split(np.array(recalls), len(shapes)), strict=True):
        yield Row(f"{name}: exact top {TOP} among {CANDIDATES} candidates, {shape}", (100 * own.mean(),), "%")
