"""The whole names of a text that got no link."""

from dataclasses import replace

import numpy as np

from kbindex.util.arrays import Array

from ..text.document import Document
from .links import GUESS, NO_ENTITY, Links


def unknown_names(document: Document, links: Links) -> Links:
    """The names that no link touches, with their `guesses`. A short form of a linked name is not one."""
    from .names import find_names  # loads Numba

    names, tokens = find_names(document), document.tokens
    starts, ends = tokens.starts[names.core_firsts].astype(np.int64), tokens.ends[names.bare_ends - 1]
    linked = links.take(links.entities != NO_ENTITY)
    is_linked = _touched(linked, starts, tokens.ends[names.core_ends - 1])
    rows = np.flatnonzero(~(is_linked | is_linked[names.groups] | names.is_vague))
    starts, ends, groups = starts[rows], ends[rows].astype(np.int64), names.groups[rows]

    # A group is called by its longest form, and by one in ordinary case rather than a headline's.
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    shouts = np.array([document.text[start:end].isupper() for start, end in spans], np.bool_)
    order = np.lexsort((shouts, starts - ends, groups))
    fullest = order[groups[order].searchsorted(groups)]
    guesses = np.zeros(len(rows), GUESS)
    guesses["type"], guesses["full_start"], guesses["full_end"] = (
        names.types[rows],
        starts[fullest],
        ends[fullest],
    )
    return Links(starts, ends, np.full(len(rows), NO_ENTITY), np.zeros(len(rows)), None, guesses)


def with_unknown(links: Links, unknown: Links, is_given: bool) -> Links:
    """Both in text order. Given spans stay as they are, and those that hold an unknown name get its guess."""
    guesses = np.zeros(len(links), GUESS)
    if not len(unknown) or unknown.guesses is None:
        return links
    if is_given:
        rows = np.minimum(unknown.ends.searchsorted(links.starts, "right"), len(unknown) - 1)
        holds = _touched(unknown, links.starts, links.ends)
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


def _touched(links: Links, starts: Array, ends: Array) -> Array:
    """Whether any of the links overlaps each span."""
    reach = np.maximum.accumulate(np.concatenate(([0], links.ends)))
    touched: Array = reach[links.starts.searchsorted(ends)] > starts
    return touched
