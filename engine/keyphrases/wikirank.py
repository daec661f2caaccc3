"""WikiRank (Yu and Ng, 2018), as Algorithm 1 of Huynh, PhamNguyen and Do (2022) adjusts it."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from .candidates import PhraseCandidates, Ranking

ALPHA = 1.5
KEPT = 15  # candidates that pass the tf-idf cut when ten keyphrases are wanted; chosen on training data


def wikirank(candidates: PhraseCandidates, top: int, kept: int = KEPT) -> Ranking:
    """Where more than ten keyphrases are wanted, more candidates pass the cut in proportion."""
    cut = max(kept, kept * top // 10)
    rows = np.argsort(-candidates.tf * candidates.idf, kind="stable")[:cut].tolist()
    picks = cover([candidates.entities(row) for row in rows], candidates.mentioned.counts)
    return [(rows[pick], score) for pick, score in islice(picks, min(top, len(rows)))]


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
