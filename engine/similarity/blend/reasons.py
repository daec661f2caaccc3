"""Trace each part of a score back to the words of the two texts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...results.keyphrases import Offsets
from ...results.similarity import Match, Part
from .profile import Profile, ProfiledText

# A part has many weak reasons. Past these few, they are summed into one.
MOST_SHOWN, MOST_ENTITIES_SHOWN = 4, 10
ONE_SUBJECT = "words of one subject"  # in place of a go-between that is not worth naming


class Reason(NamedTuple):
    """Something that two texts share."""

    weight: float  # relative to the part's other reasons
    via: str
    in_a: Offsets = ()
    in_b: Offsets = ()


Description = tuple[str, Offsets, Offsets]  # a reason without its weight
Explainer = Callable[[ProfiledText, ProfiledText], Iterable[Reason]]


def matches_of(
    index: Index, a: Profile, b: Profile, parts: tuple[Part, ...], explainers: Mapping[str, Explainer]
) -> tuple[Match, ...]:
    """Share each part's contribution among its reasons, in proportion to their weights."""
    left, right = ProfiledText(index, a), ProfiledText(index, b)
    matches = []
    for part in parts:
        reasons = list(explainers[part.name](left, right)) if part.contribution > 0 else []
        total = sum(reason.weight for reason in reasons)
        for weight, via, in_a, in_b in _without_empty_words(left, right, reasons):
            added = part.contribution * weight / total
            first, second = left.wording(in_a), right.wording(in_b)
            if via == ONE_SUBJECT and first.casefold() == second.casefold():
                via = "the same phrase" if " " in first else "the same word"
            matches.append(Match(first, second, via, added, part.name, in_a, in_b))
    # A summed remainder names no words, so it goes last however much it adds.
    return tuple(sorted(matches, key=lambda match: (not (match.a or match.b), -match.contribution)))


def _without_empty_words(a: ProfiledText, b: ProfiledText, reasons: list[Reason]) -> Iterator[Reason]:
    """Sum the reasons that name only words such as "said" or "Sunday", unless a text has no others."""
    empty = 0.0
    for reason in reasons:
        sides = (a, reason.in_a), (b, reason.in_b)
        if any(offsets and text.telling.any() and not text.tells(offsets) for text, offsets in sides):
            empty += reason.weight
        else:
            yield reason
    if empty:
        yield Reason(empty, "common words and figures")


def strongest(
    weights: Array, describe: Callable[[int], Description], rest: str, most: int = MOST_SHOWN
) -> Iterator[Reason]:
    """The `most` heaviest reasons, described by position, and then the `rest` as one."""
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
    for at in order[:most].tolist():
        yield Reason(float(weights[at]), *describe(at))
    if len(others := order[most:]):
        yield Reason(float(weights[others].sum()), f"{len(others):,} {rest}")
