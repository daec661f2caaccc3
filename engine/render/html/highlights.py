"""Cut a text where highlights start and end. Whatever shares a class `m<number>` lights up together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...results.keyphrases import Offsets
from ...results.mentions import Mention
from ...results.similarity import Explanation, Match

MOST_LIT = 40  # in one table or drawing; the style sheet has a rule for each


def lit(numbers: Iterable[int]) -> str:
    return " ".join(f"m{number}" for number in sorted(numbers))


def pieces(text: str, groups: Iterable[Offsets]) -> Iterator[tuple[str, str | None]]:
    """Each stretch of the text with the classes of the groups that cover it, or None if none does."""
    changes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for number, offsets in enumerate(groups):
        for start, end in offsets:
            changes[start][number] += 1
            changes[end][number] -= 1
    covering: Counter[int] = Counter()
    for start, end in pairwise(sorted({0, len(text), *changes})):
        covering += changes[start]
        yield text[start:end], lit(number for number in covering if number < MOST_LIT) if covering else None


def placed(explanation: Explanation) -> list[Match]:
    """The reasons, and then the largest matches that have a place in either text."""
    matches = [match for match in explanation.matches if match.a_offsets or match.b_offsets]
    return [*explanation.reasons, *matches][:MOST_LIT]


def unplaced(explanation: Explanation) -> list[tuple[str, float]]:
    """All the other matches, so that a table still adds up to the score."""
    rows = [(m.via, m.contribution) for m in explanation.matches if not (m.a_offsets or m.b_offsets)]
    shown = MOST_LIT - len(explanation.reasons)
    if rest := [m.contribution for m in explanation.matches if m.a_offsets or m.b_offsets][shown:]:
        rows.append((f"{len(rest):,} smaller matches", sum(rest)))
    return rows


def spans(mentions: Iterable[Mention]) -> list[Offsets]:
    return [((mention.start, mention.end),) for mention in mentions]
