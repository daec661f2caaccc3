"""What a search finds."""

from dataclasses import dataclass

from .similarity import Explanation


@dataclass(frozen=True, slots=True)
class Hit:
    id: str | int
    score: float  # from 0 to 1, which the query's own text gets
    explanation: Explanation | None = None  # in its matches, `a` is the query and `b` the hit
