"""Trace each part of a score back to the words of the two texts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...results.keyphrases import Offsets
from ...results.similarity import Match, MatchSum, Part
from .profile import Profile, ProfiledText

# A part has many weak reasons. Past these few, they are summed into one.
MOST_SHOWN, MOST_ENTITIES_SHOWN = 4, 10
MOST_DETAILS = 20  # of one sum
ONE_SUBJECT = "words of one subject"  # in place of a go-between that is not worth naming


class Reason(NamedTuple):
    """Something that two texts share."""

    weight: float  # relative to the part's other reasons
    via: str
    in_a: Offsets = ()
    in_b: Offsets = ()
    behind: "Iterable[Reason]" = ()  # of a sum, the heaviest first; read only if details are asked for


Description = tuple[str, Offsets, Offsets]  # a reason without its weight
Explainer = Callable[[ProfiledText, ProfiledText], Iterable[Reason]]


def matches_of(
    index: Index,
    a: Profile,
    b: Profile,
    parts: tuple[Part, ...],
    explainers: Mapping[str, Explainer],
    details: bool = False,
) -> tuple[Match, ...]:
    """Share each part's contribution among its reasons, in proportion to their weights."""
    left, right = ProfiledText(index, a), ProfiledText(index, b)
    matches = []
    for part in parts:
        reasons = list(explainers[part.name](left, right)) if part.contribution > 0 else []
        total = sum(reason.weight for reason in reasons)
        for reason in _without_empty_words(left, right, reasons):
            own = (reason, *(_details(reason) if details else ()))
            match, *behind = (
                _match(left, right, each, part.contribution * each.weight / total, part.name) for each in own
            )
            if behind:
                match = MatchSum("", "", match.via, match.contribution, part.name, (), (), tuple(behind))
            matches.append(match)
    # A summed remainder names no words, so it goes last however much it adds.
    return tuple(sorted(matches, key=lambda match: (not (match.a or match.b), -match.contribution)))


def _match(a: ProfiledText, b: ProfiledText, reason: Reason, added: float, part: str) -> Match:
    first, second, via = a.wording(reason.in_a), b.wording(reason.in_b), reason.via
    if via == ONE_SUBJECT and first.casefold() == second.casefold():
        via = "the same phrase" if " " in first else "the same word"
    return Match(first, second, via, added, part, reason.in_a, reason.in_b)


def _details(summed: Reason) -> list[Reason]:
    """The heaviest reasons behind a sum, and then the rest as one."""
    shown = list(islice(summed.behind, MOST_DETAILS))
    rest = summed.weight - sum(reason.weight for reason in shown)
    return [*shown, Reason(rest, "all the smaller ones")] if shown and rest > 1e-6 * summed.weight else shown


def sum_of(reasons: list[Reason], via: str) -> Iterator[Reason]:
    """One reason in place of several, if they weigh anything."""
    if weight := sum(reason.weight for reason in reasons):
        yield Reason(weight, via, behind=sorted(reasons, key=lambda reason: -reason.weight))


def _without_empty_words(a: ProfiledText, b: ProfiledText, reasons: list[Reason]) -> Iterator[Reason]:
    """Sum the reasons that name only words such as "said" or "Sunday", unless a text has no others."""
    empty = []
    for reason in reasons:
        sides = (a, reason.in_a), (b, reason.in_b)
        if any(offsets and text.telling.any() and not text.tells(offsets) for text, offsets in sides):
            empty.append(reason)
        else:
            yield reason
    yield from sum_of(empty, "common words and figures")


def strongest(
    weights: Array, describe: Callable[[int], Description], rest: str, most: int = MOST_SHOWN
) -> Iterator[Reason]:
    """The `most` heaviest reasons, described by position, and then the `rest` as one."""
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
    for at in order[:most].tolist():
        yield Reason(float(weights[at]), *describe(at))
    if len(others := order[most:]):
        yield Reason(float(weights[others].sum()), f"{len(others):,} {rest}")
