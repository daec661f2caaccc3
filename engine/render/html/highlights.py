"""Cut a text where highlights start and end. Whatever shares a class `m<number>` lights up together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...results.keyphrases import Offsets
from ...results.similarity import Explanation, Match, MatchSum
from ...text.lines import reflowed

MOST_LIT = 40  # with no script, as in a notebook; the style sheet has a rule for each
MOST_PLACED = 400  # matches of one explanation


def pieces(
    text: str, groups: Iterable[Offsets], quiet: Iterable[Offsets] = (), opened: Offsets = ()
) -> Iterator[tuple[str, str | None]]:
    """Each span of the text with the classes of the groups that cover it, or None if none does.

    The `quiet` groups are numbered after the others, and show only while lit. `opened` has a lasting tint.
    """
    text, groups = reflowed(text), list(groups)
    named = [(f"{'me'[number >= len(groups)]}{number}", own) for number, own in enumerate([*groups, *quiet])]
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for name, offsets in [*named, ("opened", opened)]:
        for start, end in offsets:
            changes[start][name] += 1
            changes[end][name] -= 1
    covering: Counter[str] = Counter()
    for start, end in pairwise(sorted({0, len(text), *changes})):
        covering += changes[start]
        is_quiet = not any(name[0] == "m" for name in covering)
        yield text[start:end], " ".join(sorted(covering) + ["quiet"] * is_quiet) if covering else None


def placed(explanation: Explanation) -> list[Match]:
    """The reasons, and the matches that have a place in either text."""
    return [*explanation.reasons, *(m for m in explanation.matches if m.a_offsets or m.b_offsets)][
        :MOST_PLACED
    ]


def details(explanation: Explanation) -> list[Match]:
    """The matches behind the sums."""
    sums = (match for match in explanation.matches if isinstance(match, MatchSum))
    return [each for match in sums for each in match.details if each.a_offsets or each.b_offsets]


def numbers_of(matches: Iterable[Match]) -> dict[Match, int]:
    return {match: number for number, match in reversed(list(enumerate(matches)))}
