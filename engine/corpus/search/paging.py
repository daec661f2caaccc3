"""Put hits in one order that holds for every page, without giving all of them their full score."""

from heapq import heappop, heappush

from kbindex.util.arrays import Array

from .ranking import candidates_for


def in_order(rows: Array, scores: Array, count: int, first: int, exhaustive: bool) -> list[tuple[int, float]]:
    """The leading `count` of some rows, which come the likeliest first, each with its score.

    Place n goes to the best that is left of the first `candidates_for(n)`, so no place depends on how many
    are asked for. A late find is held to the score of the hit before it. Of equal scores, the row `first`
    wins, and then the earliest.
    """
    entries = [(-score, row != first, row) for score, row in zip(scores.tolist(), rows.tolist(), strict=True)]
    waiting: list[tuple[float, bool, int]] = []
    found: list[tuple[int, float]] = []
    seen, ceiling = 0, 1.0
    for place in range(1, min(count, len(rows)) + 1):
        reach = len(rows) if exhaustive else candidates_for(place)
        for entry in entries[seen:reach]:
            heappush(waiting, entry)
        negated, _, row = heappop(waiting)
        seen, ceiling = reach, min(ceiling, -negated)
        found.append((row, ceiling))
    return found
