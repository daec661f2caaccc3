"""The whole names of a text that got no link."""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from kbindex import Index

from ..relatedness.caching import cached_on_owner
from ..text.document import Document
from .links import GUESS, NO_ENTITY, Links

if TYPE_CHECKING:
    from .names import Names


def unknown_names(document: Document, links: Links) -> Links:
    """The names that no link touches and no user blocks, with their `guesses`. Short forms go with them."""
    from .names import find_names  # loads Numba

    names, tokens = find_names(document), document.tokens
    starts, ends = tokens.starts[names.core_firsts].tolist(), tokens.ends[names.bare_ends - 1].tolist()
    linked, groups = links.entities != NO_ENTITY, names.groups.tolist()
    core_ends = tokens.ends[names.core_ends - 1].tolist()
    is_out = _touched(links.starts[linked].tolist(), links.ends[linked].tolist(), starts, core_ends)
    if blocked := _blocked_words(document.index):
        is_out = [own or found for own, found in zip(is_out, _among(blocked, document, names), strict=True)]
    rows = [
        row
        for row, is_vague in enumerate(names.is_vague.tolist())
        if not (is_vague or is_out[row] or is_out[groups[row]])
    ]

    # A group is called by its longest form, and by one in ordinary case rather than a headline's.
    fullest: dict[int, tuple[int, int]] = {}
    for row in sorted(
        rows, key=lambda at: (starts[at] - ends[at], document.text[starts[at] : ends[at]].isupper())
    ):
        fullest.setdefault(groups[row], (starts[row], ends[row]))
    types = names.types.tolist()
    guesses = np.array([(types[row], *fullest[groups[row]]) for row in rows], GUESS)
    columns = np.array(
        [[starts[row] for row in rows], [ends[row] for row in rows], [NO_ENTITY] * len(rows)], np.int64
    )
    return Links(columns[0], columns[1], columns[2], np.zeros(len(rows)), None, guesses)


def with_unknown(links: Links, unknown: Links, is_given: bool) -> Links:
    """Both in text order. Given spans stay as they are, and those that hold an unknown name get its guess."""
    guesses = np.zeros(len(links), GUESS)
    if not len(unknown) or unknown.guesses is None:
        return links
    if is_given:
        rows = np.minimum(unknown.ends.searchsorted(links.starts, "right"), len(unknown) - 1)
        columns = unknown.starts, unknown.ends, links.starts, links.ends
        holds = np.array(_touched(*(column.tolist() for column in columns)), np.bool_)
        guesses[holds] = unknown.guesses[rows[holds]]
        return replace(links, guesses=guesses)
    verdicts = links.verdicts
    both = Links(
        np.concatenate((links.starts, unknown.starts)),
        np.concatenate((links.ends, unknown.ends)),
        np.concatenate((links.entities, unknown.entities)),
        np.concatenate((links.scores, unknown.scores)),
        None if verdicts is None else np.concatenate((verdicts, np.zeros(len(unknown), verdicts.dtype))),
        np.concatenate((guesses, unknown.guesses)),
    )
    return both.take(np.lexsort((-both.ends, both.starts)))


def _among(blocked: frozenset[bytes], document: Document, names: "Names") -> list[bool]:
    """Whether each name is blocked, with or without its company suffix."""
    words = document.tokens.hashes
    spans = zip(names.core_firsts.tolist(), names.core_ends.tolist(), names.bare_ends.tolist(), strict=True)
    return [any(words[first:end].tobytes() in blocked for end in ends) for first, *ends in spans]


@cached_on_owner
def _blocked_words(index: Index) -> frozenset[bytes]:
    from kbindex.names.tokens import tokenise  # loads Numba

    names = (name.rstrip(".") for name, entity in index.overlay.blocked if entity is None)
    return frozenset(tokenise(name + end).hashes.tobytes() for name in names for end in ("", "."))


def _touched(link_starts: list[int], link_ends: list[int], starts: list[int], ends: list[int]) -> list[bool]:
    """Whether any of the links overlaps each span."""
    reach = [0, *accumulate(link_ends, max)]
    return [reach[bisect_left(link_starts, end)] > start for start, end in zip(starts, ends, strict=True)]
