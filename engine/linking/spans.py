"""Spans that the caller has chosen, and the names that they spell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.errors import DocumentError
from kbindex.names.matcher import Matches
from kbindex.names.tokens import tokenise_many
from kbindex.util.arrays import Array

from ..text.document import Document


@dataclass(frozen=True, slots=True)
class GivenSpans:
    """Distinct spans in text order, the longest first."""

    starts: Array
    ends: Array
    matches: Matches  # one for each span that is a name from end to end


def given_spans(document: Document, spans: Sequence[tuple[int, int]]) -> GivenSpans:
    """Check a caller's offsets, and look up the names that they spell."""
    text = document.text
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            raise DocumentError(
                f"the span {start}:{end} is empty or outside its text of {len(text)} characters; "
                "give offsets in code points, the end exclusive"
            )
    ordered = sorted({(start, end) for start, end in spans}, key=lambda span: (span[0], -span[1]))
    starts, ends = np.array(ordered, np.int64).reshape(-1, 2).T
    # Each span is read by itself, since it may cut what the whole text has as one token.
    owners, matches = whole_names(document.index, [text[start:end] for start, end in ordered])
    return GivenSpans(starts, ends, replace(matches, starts=starts[owners], ends=ends[owners]))


def whole_names(index: Index, texts: Sequence[str]) -> tuple[Array, Matches]:
    """The positions of the texts that are names from end to end, and their matches."""
    tokens, bounds = tokenise_many(texts)
    matches = index.names.match(tokens)
    firsts = tokens.starts.searchsorted(matches.starts)
    owners = bounds.searchsorted(firsts, "right") - 1
    whole = (firsts == bounds[owners]) & (firsts + matches.lengths == bounds[owners + 1])
    return owners[whole], matches.take(whole)


class MatchColumns(NamedTuple):
    """`Matches` in a form that a kernel can take."""

    names: Array
    starts: Array
    ends: Array
    lengths: Array
    shapes: Array


def columns_of(matches: Matches) -> MatchColumns:
    return MatchColumns(matches.names, matches.starts, matches.ends, matches.lengths, matches.shapes)


def with_given(found: Matches, given: Matches) -> tuple[Matches, Array]:
    """Both in text order, the longest first, and a mask of the given ones."""
    both = Matches(*map(np.concatenate, zip(columns_of(given), columns_of(found), strict=True)))
    order = np.lexsort((-both.ends, both.starts))
    return both.take(order), order < len(given)
