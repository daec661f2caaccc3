"""The similarity of two texts, and what it is made of."""

from dataclasses import dataclass, field, replace

from .display import as_html
from .keyphrases import Offsets

MOST_REASONS = 5
# The least score for each reading.
READINGS = (
    (0.95, "the same or nearly so"),
    (0.65, "much the same content"),
    (0.4, "on a related subject"),
    (0.2, "slightly related"),
    (0.0, "unrelated"),
)
_LEAST_REASON, _LEAST_OF_FIRST = 0.008, 0.15  # what a reason adds: in all, and as a share of the first's
_LONGEST_PHRASE = 60  # characters; anything longer is a passage
_MOST_MERGED = 100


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
class MatchSum(Match):
    """Many small matches as one, with the largest of them. Only `GraphSettings(details=True)` gives these."""

    details: tuple[Match, ...]  # they add up to it, as the last may be the sum of the rest


@dataclass(frozen=True, slots=True)
class Explanation:
    """The parts add up to the score, and so do the matches, which come largest first.

    The reasons are the few pairs of phrases that add most. Each sums its matches from all parts.
    """

    parts: tuple[Part, ...]
    matches: tuple[Match, ...]
    reasons: tuple[Match, ...] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "reasons", _leading(self.matches))


@dataclass(frozen=True, slots=True)
class Similarity:
    score: float
    method: str
    index: str  # its fingerprint
    explanation: Explanation | None
    reading: str = field(init=False)  # the score in words

    def __post_init__(self) -> None:
        reading = next((words for least, words in READINGS if self.score >= least), READINGS[-1][1])
        object.__setattr__(self, "reading", reading)

    def _repr_html_(self) -> str | None:
        return as_html("similarity", self)


def _leading(matches: tuple[Match, ...]) -> tuple[Match, ...]:
    """A match of words inside a longer match's phrases counts towards that one."""
    placed = [match for match in matches if match.a_offsets and match.b_offsets][:_MOST_MERGED]
    groups: list[list[Match]] = []
    for match in sorted(placed, key=lambda match: -len(match.a) - len(match.b)):
        if group := next((group for group in groups if _holds(group[0], match)), None):
            group.append(match)
        else:
            groups.append([match])
    reasons = sorted(map(_merged, groups), key=lambda reason: -reason.contribution)[:MOST_REASONS]
    least = max(_LEAST_REASON, _LEAST_OF_FIRST * reasons[0].contribution) if reasons else 0
    return tuple(reason for reason in reasons if reason.contribution >= least)


def _holds(outer: Match, inner: Match) -> bool:
    def covers(phrase: Offsets, word: Offsets) -> bool:
        return any(start <= first and last <= end for start, end in phrase[:20] for first, last in word[:20])

    if (outer.a.casefold(), outer.b.casefold()) == (inner.a.casefold(), inner.b.casefold()):
        return True
    is_phrase = max(len(outer.a), len(outer.b)) <= _LONGEST_PHRASE
    return is_phrase and covers(outer.a_offsets, inner.a_offsets) and covers(outer.b_offsets, inner.b_offsets)


def _merged(group: list[Match]) -> Match:
    """Described by the match that says most of the whole phrases: an entity, the same word, the largest."""
    whole = [match for match in group if (match.a, match.b) == (group[0].a, group[0].b)]
    first = max(whole, key=lambda m: (m.via.startswith("entity"), m.part == "words", m.contribution))
    return replace(first, contribution=sum(match.contribution for match in group))
