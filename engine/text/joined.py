"""Texts laid end to end, so that each stage of analysis is one call for all of them.

A call to NumPy or to a kernel costs more than its work on a short text. A single text is a batch of one.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from kbindex import Index
from kbindex.errors import QueryError
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property

from .segmentation import Segmentation, segment

if TYPE_CHECKING:
    from kbindex.names.matcher import Matches
    from kbindex.names.terms import Terms
    from kbindex.names.tokens import Tokens

Result = TypeVar("Result")

GAP = "\n\n"  # no name spans two paragraphs


class JoinedTexts:
    """Offsets are into `text`. No result for one of the texts may depend on the others."""

    def __init__(self, index: Index | None, texts: list[str]) -> None:
        self._index = index
        self.texts = texts
        self.text = GAP.join(texts)
        self.origins = [0, *accumulate(len(text) + len(GAP) for text in texts)]  # where each begins
        self._results: dict[Hashable, Any] = {}

    @property
    def index(self) -> Index:
        if self._index is None:
            raise QueryError("this needs an index; make one with `kbindex build DUMPS`")
        return self._index

    def once(self, analysis: Callable[..., Result], *options: Hashable) -> Result:
        """`analysis(self, *options)`, which is kept for the other texts."""
        if (key := (analysis, options)) not in self._results:
            self._results[key] = analysis(self, *options)
        result: Result = self._results[key]
        return result

    def bounds_in(self, starts: Array) -> Array:
        """Text `i` has the rows `bounds[i]:bounds[i + 1]` of some sorted offsets."""
        return starts.searchsorted(self.origins)

    @cached_property
    def segmentations(self) -> list[Segmentation]:
        return list(map(segment, self.texts))

    @cached_property
    def tokens(self) -> "Tokens":
        from .name_tokens import tokens_of  # loads Numba

        return tokens_of(*self.segmentations, gap=GAP)

    @cached_property
    def token_bounds(self) -> Array:
        return self.bounds_in(self.tokens.starts)

    @cached_property
    def text_firsts(self) -> Array:
        """For each token, the first of its text."""
        bounds = self.token_bounds
        return np.repeat(bounds[:-1], bounds[1:] - bounds[:-1])

    @cached_property
    def terms(self) -> "Terms":
        """Of all the texts as one, so their counts mean nothing."""
        return self.index.terms.of_tokens(self.tokens)

    @cached_property
    def matches(self) -> "Matches":
        from .name_tokens import allowed

        return allowed(self.index, self.tokens, self.index.names.match(self.tokens))

    def tokens_in(self, number: int) -> "Tokens":
        """Those of one text, with offsets into it."""
        if len(self.texts) == 1:
            return self.tokens
        first, end = self.token_bounds[number : number + 2].tolist()
        return self.tokens.between(first, end, self.origins[number])

    def terms_in(self, number: int) -> "Terms":
        """Likewise."""
        return (
            self.terms
            if len(self.texts) == 1
            else self.terms.between(*self.token_bounds[number : number + 2].tolist())
        )

    def matches_in(self, number: int) -> "Matches":
        """Likewise."""
        origins = self.origins[number : number + 2]
        own = self.matches.take(slice(*self.matches.starts.searchsorted(np.array(origins, np.int32))))
        return replace(own, starts=own.starts - origins[0], ends=own.ends - origins[0])

    def only(self, number: int) -> "JoinedTexts":
        """One of the texts by itself, with the names that were found in all together."""
        if len(self.texts) == 1:
            return self
        alone = JoinedTexts(self.index, [self.texts[number]])
        alone.tokens, alone.matches = self.tokens_in(number), self.matches_in(number)
        return alone
