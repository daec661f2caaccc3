"""Cut a text where highlights start and end. Whatever shares a class `m<number>` lights up together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...results.keyphrases import Offsets
from ...results.similarity import Explanation, Match
from ...text.lines import lines_of

MOST_LIT = 40  # with no script, as in a notebook; the style sheet has a rule for each
MOST_PLACED = 400  # matches of one explanation


def lit(numbers: Iterable[int]) -> str:
    return " ".join(f"m{number}" for number in sorted(numbers))


def pieces(text: str, groups: Iterable[Offsets]) -> Iterator[tuple[str, str | None]]:
    """Each stretch of the text with the classes of the groups that cover it, or None if none does."""
    text = reflowed(text)
    changes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for number, offsets in enumerate(groups):
        for start, end in offsets:
            changes[start][number] += 1
            changes[end][number] -= 1
    covering: Counter[int] = Counter()
    for start, end in pairwise(sorted({0, len(text), *changes})):
        covering += changes[start]
        yield text[start:end], lit(covering) if covering else None


def reflowed(text: str) -> str:
    """The text at the same length, without the line breaks that only wrap it. A browser hides the spaces."""
    characters = list(text)
    for before, line in pairwise(lines_of(text)):
        if not line.opens:
            characters[before.end : line.start] = " " * (line.start - before.end)
    return "".join(characters)


def placed(explanation: Explanation) -> list[Match]:
    """The reasons, the matches that have a place in either text, and those behind the summed ones."""
    matches = (each for match in explanation.matches for each in (match, *match.details))
    return [*explanation.reasons, *(m for m in matches if m.a_offsets or m.b_offsets)][:MOST_PLACED]


def numbers_of(matches: Iterable[Match]) -> dict[Match, int]:
    return {match: number for number, match in reversed(list(enumerate(matches)))}
