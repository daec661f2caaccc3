"""A text's mentions, gathered by what they name and sorted under headings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from ...results.keyphrases import Offsets
from ...results.mentions import Mention
from ...results.overview import CLASS_HEADINGS

_OTHER_NAMES, _CONCEPTS = "Other names", "Concepts"
_SHOWN = 10  # under each heading


@dataclass(frozen=True, slots=True)
class MentionGroup:
    heading: str
    first: Mention
    name: str  # an entity's title, or an unknown name's full form
    forms: tuple[str, ...]  # the other ways in which the text writes it
    offsets: Offsets


def grouped(mentions: Iterable[Mention]) -> list[MentionGroup]:
    """In the order of the headings, and under each the most mentioned first."""
    by_name: dict[tuple[bool, str], list[Mention]] = {}
    for mention in mentions:
        key = mention.entity is None, mention.entity or mention.name or mention.text
        by_name.setdefault(key, []).append(mention)
    groups = [_group(name, own) for (_, name), own in by_name.items()]
    order = [*CLASS_HEADINGS, _OTHER_NAMES, _CONCEPTS]
    return sorted(groups, key=lambda group: (order.index(group.heading), -len(group.offsets)))


def _group(name: str, own: list[Mention]) -> MentionGroup:
    heading = _CONCEPTS
    if any(mention.kind == "name" for mention in own):
        heading = next(
            (words for words, kind in CLASS_HEADINGS.items() if kind in own[0].types), _OTHER_NAMES
        )
    forms = {(form := " ".join(mention.text.split())).casefold(): form for mention in own}
    forms.pop(name.replace("_", " ").casefold(), None)
    offsets = tuple((mention.start, mention.end) for mention in own)
    return MentionGroup(heading, own[0], name, tuple(forms.values()), offsets)


def sections(groups: list[MentionGroup]) -> Iterator[tuple[str, int, list[MentionGroup], list[MentionGroup]]]:
    """Each heading with the position of its first group, the groups to show at once, and the rest."""
    first = 0
    for heading, run in groupby(groups, lambda group: group.heading):
        own = list(run)
        shown = _SHOWN if len(own) > _SHOWN + 2 else len(own)
        yield heading, first, own[:shown], own[shown:]
        first += len(own)
