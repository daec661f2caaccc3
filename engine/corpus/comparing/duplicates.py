"""Groups of documents that are copies, or nearly so. The choice of pairs is approximate; no score is."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from kbindex.errors import QueryError
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, run_starts

from ...results.corpus import Duplicate, DuplicateGroup
from .minhash import candidates, signatures_of
from .scoring import Scorer

FEW = 500  # documents, of which all pairs are scored
LEAST_THRESHOLD = 0.8  # texts can score less than this with few words in common, and MinHash misses those
LEAST_WORDING = 0.25  # the share of the shorter text that a copy repeats
_TEXTS_KEPT = 64
_SLACK = 0.6  # how far under the threshold the share of a candidate's agreeing hashes may lie
_ROUND = 20_000  # the fewest candidates that are scored together


def duplicates(scorer: Scorer, threshold: float, exact: bool) -> tuple[DuplicateGroup, ...]:
    """The groups in which each document scores `threshold` or more with another."""
    if not 0 < threshold <= 1:
        raise QueryError(f"the threshold is {threshold}; give a number above 0, up to 1")
    is_copy = _SharedWording(scorer) if threshold >= LEAST_THRESHOLD else lambda a, b: True
    forest = _Forest(len(scorer), is_copy)
    if exact or len(scorer) <= FEW:
        scorer.check_all_pairs("drop `exact=True`")
        for a, b, scores in scorer.tiles():
            alike = scores >= threshold
            forest.join(np.argwhere(alike) + np.array([a.start, b.start]), scores[alike])
    elif threshold < LEAST_THRESHOLD:
        raise QueryError(
            f"under a threshold of {LEAST_THRESHOLD}, the quick search would miss many pairs; "
            "raise it, or score all pairs with `exact=True`"
        )
    else:
        for pairs in _rounds(scorer, forest, threshold):
            scores = scorer.scores(pairs)
            forest.join(pairs[scores >= threshold], scores[scores >= threshold])
    return tuple(_groups(scorer, forest))


def _rounds(scorer: Scorer, forest: "_Forest", threshold: float) -> Iterator[Array]:
    """Candidates, less those that earlier rounds have scored or put in one group."""
    size = len(scorer)
    tried = waiting = np.empty(0, np.int64)
    for pairs in candidates(signatures_of(scorer.snapshot, scorer.rows), agreement=threshold - _SLACK):
        keys = pairs[forest.apart(pairs)] @ np.array([size, 1])
        if len(tried):
            keys = keys[tried.take(np.searchsorted(tried, keys), mode="clip") != keys]
        waiting = _merged(waiting, keys)
        if len(waiting) >= max(_ROUND, size):
            yield np.column_stack(np.divmod(waiting, size))
            tried, waiting = _merged(tried, waiting), waiting[:0]
    if len(waiting):
        yield np.column_stack(np.divmod(waiting, size))


def _merged(ordered: Array, others: Array) -> Array:
    both = np.sort(np.concatenate((ordered, others)), kind="stable")
    return both[run_starts(both)]


class _SharedWording:
    """Whether two documents have enough runs of three words in common. Two reports of one event do not."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._runs = scorer, lru_cache(_TEXTS_KEPT)(self._runs_of)

    def __call__(self, a: int, b: int) -> bool:
        first, second = self._runs(a), self._runs(b)
        return len(first & second) >= LEAST_WORDING * min(len(first), len(second))

    def _runs_of(self, position: int) -> set[int]:
        words = (
            tokenise(self._scorer.snapshot.record(int(self._scorer.rows[position])).text).normalised().split()
        )
        return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


class _Forest:
    """Kruskal's algorithm: of the pairs that it is given, it keeps the best that join two groups."""

    def __init__(self, size: int, may_join: Callable[[int, int], bool]) -> None:
        self._parents, self._may_join = np.arange(size), may_join
        self.edges: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)

    def apart(self, pairs: Array) -> Array:
        """A mask of the pairs whose members are not yet in one group."""
        roots = self._parents[pairs]
        while not np.array_equal(higher := self._parents[roots], roots):
            roots = higher
        self._parents[pairs] = roots
        return np.asarray(roots[:, 0] != roots[:, 1])

    def join(self, pairs: Array, scores: Array) -> None:
        useful = np.flatnonzero(self.apart(pairs))
        order = useful[np.argsort(-scores[useful], kind="stable")]
        for (a, b), score in zip(pairs[order].tolist(), scores[order].tolist(), strict=True):
            low, high = sorted((self._root(a), self._root(b)))
            if low != high and self._may_join(a, b):
                self._parents[high] = low
                self.edges[a].append((b, score))
                self.edges[b].append((a, score))

    def _root(self, member: int) -> int:
        parents = self._parents
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member


def _groups(scorer: Scorer, forest: _Forest) -> Iterator[DuplicateGroup]:
    """Walk each tree from the member that was stored first."""
    members = sorted(forest.edges)
    unplaced = dict(zip(members, scorer.snapshot.ids(scorer.rows[members]), strict=True))
    for first in members:
        if first not in unplaced:
            continue
        reached, found = [(first, unplaced.pop(first))], []
        for member, member_id in reached:
            for other, score in forest.edges[member]:
                if other in unplaced:
                    found.append(Duplicate(unplaced[other], member_id, score))
                    reached.append((other, unplaced.pop(other)))
        yield DuplicateGroup(reached[0][1], tuple(found))
