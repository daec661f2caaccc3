"""The similarity of two texts, and what it is made of."""

from dataclasses import dataclass

from .display import as_html
from .keyphrases import Offsets


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    contribution: float


@dataclass(frozen=True, slots=True)
class Match:
    """Something in the first text, its counterpart in the second, and what ties the two."""

    a: str
    b: str
    via: str
    contribution: float
    part: str  # the name of the part that it counts towards
    a_offsets: Offsets
    b_offsets: Offsets


@dataclass(frozen=True, slots=True)
class Explanation:
    """The parts add up to the score, and so do the matches, which come largest first."""

    parts: tuple[Part, ...]
    matches: tuple[Match, ...]


@dataclass(frozen=True, slots=True)
class Similarity:
    score: float
    method: str
    index: str  # its fingerprint
    explanation: Explanation | None

    def _repr_html_(self) -> str | None:
        return as_html("similarity", self)
