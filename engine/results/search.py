"""What a search finds."""

from dataclasses import dataclass, field
from typing import Any

from .similarity import Explanation


@dataclass(frozen=True, slots=True)
class Passage:
    """The sentences of a hit that answer the query best."""

    start: int  # in code points of the stored text
    end: int
    text: str
    page: int | None = None  # on which it starts, counted from 1, if the document has pages
    marks: tuple[tuple[int, int], ...] = ()  # the matches, in code points of the stored text


@dataclass(frozen=True, slots=True)
class Hit:
    id: str | int
    score: float  # from 0 to 1, which the query's own text gets
    explanation: Explanation | None = None  # in its matches, `a` is the query and `b` the hit
    passage: Passage | None = None  # only an empty document has none
    title: str = ""  # its field `title`, or else its first line
    fields: dict[str, Any] = field(default_factory=dict, hash=False)
