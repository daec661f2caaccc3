"""Score many pairs of stored documents. Profiles travel with the work, so workers need only the index."""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.util.arrays import Array

from ...options.similarity import GraphSettings
from ...parallel.mapping import parallel_map
from ...similarity.blend.measure import Blend
from ..storage.entries import profile_from
from ..storage.snapshot import Snapshot

TILE = 256  # documents on each side
MOST_DOCUMENTS = 200_000  # for all pairs on one machine, where they take about a day
_PAIRS_AT_ONCE = 1000
_MIN_BATCHES = 15  # fewer do not pay for starting workers

Tile = tuple[slice, slice, Array]  # the positions of its rows and of its columns, and their scores


class Scorer:
    """Documents go by their positions, from 0, in the order in which they were stored."""

    def __init__(
        self,
        snapshot: Snapshot,
        index: Index,
        workers: int | None,
        scheduler: str | None,
        progress: Callable[[int, int], None],
        rows: Array | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.rows = snapshot.live_rows() if rows is None else rows
        self.progress = progress
        self._index, self._workers, self._scheduler = index, workers, scheduler

    def __len__(self) -> int:
        return len(self.rows)

    def check_all_pairs(self, instead: str) -> None:
        """Refuse a corpus that is too large for `tiles`, with advice on what to do `instead`."""
        if len(self) > MOST_DOCUMENTS and self._scheduler is None:
            pairs = len(self) * (len(self) - 1) // 2
            raise QueryError(
                f"{self.snapshot.root}: {len(self):,} documents make {pairs:,} pairs, "
                f"too many for one machine (the limit is {MOST_DOCUMENTS:,} documents); "
                f"{instead}, or give `scheduler=`"
            )

    def tiles(self) -> Iterator[Tile]:
        """The matrix on and above its diagonal, from left to right and then downwards."""
        sides = [slice(start, min(start + TILE, len(self))) for start in range(0, len(self), TILE)]
        batches = (
            (self._packed(a), None if a == b else self._packed(b))
            for a, b in combinations_with_replacement(sides, 2)
        )
        scored = parallel_map(
            self._index, _score_tile, batches, self._workers, self._scheduler, min_items=_MIN_BATCHES
        )
        done = 0
        for scores, (a, b) in zip(scored, combinations_with_replacement(sides, 2), strict=True):
            done += scores.size if a != b else (scores.size - len(scores)) // 2
            self.progress(done, len(self) * (len(self) - 1) // 2)
            yield a, b, scores

    def scores(self, pairs: Array) -> Array:
        """The score of each row of two positions."""
        batches = (
            self._batch(pairs[at : at + _PAIRS_AT_ONCE]) for at in range(0, len(pairs), _PAIRS_AT_ONCE)
        )
        scores, done = np.empty(len(pairs)), 0
        for some in parallel_map(
            self._index, _score_pairs, batches, self._workers, self._scheduler, min_items=_MIN_BATCHES
        ):
            scores[done : done + len(some)] = some
            done += len(some)
            self.progress(done, len(pairs))
        return scores

    def _packed(self, positions: slice | Array) -> list[bytes]:
        return self.snapshot.packed_profiles(self.rows[positions])

    def _batch(self, pairs: Array) -> tuple[list[bytes], Array]:
        used, places = np.unique(pairs, return_inverse=True)
        return self._packed(used), places.reshape(-1, 2)


def _score_pairs(index: Index, batch: tuple[list[bytes], Array]) -> Array:
    packed, pairs = batch
    return Blend(index, GraphSettings()).scores([profile_from(profile) for profile in packed], pairs)


def _score_tile(index: Index, sides: tuple[list[bytes], list[bytes] | None]) -> Array:
    left, right = sides
    if right is not None:
        pairs = np.indices((len(left), len(right))).reshape(2, -1).T + np.array([0, len(left)])
        return _score_pairs(index, (left + right, pairs)).reshape(len(left), len(right))
    a, b = np.triu_indices(len(left))
    scores = np.empty((len(left), len(left)))
    scores[a, b] = scores[b, a] = _score_pairs(index, (left, np.column_stack((a, b))))
    return scores
