"""WikiRank (Yu and Ng, 2018), as Algorithm 1 of Huynh, PhamNguyen and Do (2022) adjusts it."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from .candidates import Candidates, Ranking

ALPHA = 1.5
# The tf-idf cut keeps this share of the candidates, and no fewer than this number.
KEPT_SHARE, KEPT_LEAST = 0.2, 20


def wikirank(candidates: Candidates, top: int, share: float = KEPT_SHARE, least: int = KEPT_LEAST) -> Ranking:
    """Candidates below the cut follow the others with a score of 0, if more are wanted."""
    rows = np.argsort(-candidates.tf * candidates.idf, kind="stable").tolist()
    cut = max(least, round(share * len(rows)))
    picks = cover([candidates.entities(row) for row in rows[:cut]], candidates.mention_counts)
    ranked = chain(((rows[pick], score) for pick, score in picks), ((row, 0.0) for row in rows[cut:]))
    return list(islice(ranked, min(top, len(rows))))


def cover(concepts: Sequence[Sequence[int]], counts: Mapping[int, int]) -> Iterator[tuple[int, float]]:
    """Pick the candidate whose concepts weigh most, lighten those, and repeat. Ties go to the first.

    Weights only fall, so a stale weight is an upper bound and only the top of the heap needs weighing again.
    """
    weights = {concept: float(count) for concept, count in counts.items()}

    def entry(candidate: int) -> tuple[float, int]:
        return -sum((weights[concept] for concept in concepts[candidate]), 0.0), candidate

    heap = sorted(map(entry, range(len(concepts))))
    while heap:
        if (fresh := entry(heap[0][1])) != heap[0]:
            heapq.heapreplace(heap, fresh)
            continue
        negated, candidate = heapq.heappop(heap)
        for concept in concepts[candidate]:
            weights[concept] /= ALPHA
        yield candidate, -negated
