"""Pass over phrases that repeat a better one."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from kbindex.util.arrays import Array

from ...linking import NO_ENTITY
from .spans import Spans, WordClass

_ACRONYM = re.compile(r"([^\W_]{2,8}?)s?")
_SPACING = re.compile(r"[-.\u2010\u2011]")
_WORD = re.compile(r"[^\W_]+")


def full_names(spans: Spans, entities: Array) -> Array:
    """For each phrase its own row, or that of the name that it shortens, as "Curie" does "Marie Curie".

    The name must hold the word's first occurrence, or its second, since a headline may come before.
    """
    classes, full = spans.units.classes, np.arange(len(spans))
    proper, extent = classes == WordClass.PROPER_NOUN, spans.lasts - spans.firsts
    rows = full.repeat(np.diff(spans.offsets))
    is_name = proper[spans.firsts] & proper[spans.lasts] & (extent > 0) & (extent < 3)
    is_name &= (spans.before != WordClass.PROPER_NOUN) & (spans.after > WordClass.PROPER_NOUN)
    is_name &= proper[spans.lasts - 1]
    name_ending = np.full(len(classes), -1)
    name_ending[spans.lasts[is_name]] = rows[is_name]
    singles = extent[spans.offsets[:-1]] == 0
    for nth in 1, 0:
        words = (singles & (np.diff(spans.offsets) > nth)).nonzero()[0]
        names = name_ending[spans.lasts[spans.offsets[words] + nth]]
        # "Ireland" is not short for "Northern Ireland".
        same = (names >= 0) & ((entities[words] == NO_ENTITY) | (entities[words] == entities[names]))
        full[words[same]] = names[same]
    return full


def distinct(spans: Spans, entities: Array, ranking: Iterable[int]) -> Iterator[int]:
    """The phrases of a ranking that are no variant of a higher one."""
    identities: set[object] = set()
    acronyms: set[str] = set()
    initials: set[str] = set()
    covered: set[int] = set()  # the units of the phrases yielded, and of their variants
    parts: set[str] = set()  # their runs of stems
    for row in ranking:
        places = spans.places(row)
        free = sum(map(covered.isdisjoint, places))
        if 2 * free < len(places):  # it mostly overlaps phrases already yielded
            continue
        key = " ".join(spans.units.stems[places[0].start : places[0].stop])
        stems = key.split()
        # A part of a phrase adds something only if it is a phrase, and recurs by itself.
        if (len(stems) == 1 or free < 2) and key in parts:
            continue
        identity = _identities(spans, places[0]) | {int(entities[row])}
        short, long = _abbreviations(spans, places[0])
        covered.update(*places)  # even for a variant, so that no part of it is yielded instead
        if identity & identities or short & initials or long & acronyms:
            continue
        identities |= identity - {NO_ENTITY}
        acronyms |= short
        initials |= long
        parts.update(" ".join(stems[a:b]) for a, b in combinations(range(len(stems) + 1), 2))
        yield row


def _identities(spans: Spans, place: range) -> set[object]:
    """A phrase's stems in any order, and its letters however they are spaced."""
    units = spans.units
    stems = " ".join(units.stems[at] for at in place if units.classes[at] < WordClass.OTHER)
    letters = _SPACING.sub("", "".join(units.texts[at] for at in place)).casefold()
    return {frozenset(stems.split()), letters.removesuffix("s")}


def _abbreviations(spans: Spans, place: range) -> tuple[set[str], set[str]]:
    """The acronym that a phrase is, and those that it could have."""
    texts, classes = spans.units.texts, spans.units.classes
    if len(place) == 1 and (match := _ACRONYM.fullmatch(texts[place[0]].replace(".", ""))):
        return {match[1].upper()} if not match[1][1:].islower() else set(), set()
    content = [texts[at] for at in place if classes[at] < WordClass.OTHER]
    wordings = content, _WORD.findall(" ".join(content)), [texts[at] for at in place]
    return set(), {"".join(word[0] for word in wording).upper() for wording in wordings}
