"""The words that two texts share."""

from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from ....relatedness.top_k import top_k
from ....relatedness.vectors import SparseVector, stacked
from ....text.document import Document
from ..part import BlendPart
from ..profile import Profile, ProfiledText
from ..reasons import Reason

MOST_WORDS = 128


class WordOverlap(BlendPart[SparseVector]):
    """Keeps the term keys of a text's heaviest words."""

    name = "words"

    def profile(self, document: Document, earlier: Profile) -> SparseVector:
        terms = document.terms
        repeats = 1 + np.log(terms.counts)
        rows = top_k(repeats * terms.rarity, MOST_WORDS)
        repeats = repeats[rows]
        # Repeats are divided by their mean, which grows with the length of the text. The 0.01 gives
        # some weight even to a word that every text of the knowledge base holds.
        weights = repeats * (len(rows) / max(repeats.sum(), 1)) * np.sqrt(terms.rarity[rows] + 0.01)
        return SparseVector(terms.keys[rows], weights.astype(np.float32))

    def compare(self, index: Index, texts: list[SparseVector], pairs: Array) -> Array:
        overlaps = np.zeros(len(pairs))
        _word_overlaps(*stacked(texts), pairs, overlaps)
        return overlaps

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        first, second = self.of(a.profile), self.of(b.profile)
        keys, here, there = np.intersect1d(first.ids, second.ids, return_indices=True)
        shared = np.minimum(first.weights[here], second.weights[there]).tolist()
        for weight, x, y in zip(
            shared, a.terms.keys.searchsorted(keys), b.terms.keys.searchsorted(keys), strict=True
        ):
            yield Reason(weight, "the same word", a.term_offsets(x), b.term_offsets(y))


PART = WordOverlap()


@leaf
def _word_overlaps(offsets: Array, keys: Array, weights: Array, pairs: Array, out: Array) -> None:
    """The weight that two texts share, over the geometric mean of their whole weights."""
    for pair in range(len(pairs)):
        a, b = offsets[pairs[pair, 0]], offsets[pairs[pair, 1]]
        a_end, b_end = offsets[pairs[pair, 0] + 1], offsets[pairs[pair, 1] + 1]
        whole = float(weights[a:a_end].sum()) * float(weights[b:b_end].sum())
        shared = 0.0
        while a < a_end and b < b_end:
            if keys[a] == keys[b]:
                shared += min(weights[a], weights[b])
            a, b = a + (keys[a] <= keys[b]), b + (keys[b] <= keys[a])
        out[pair] = shared / np.sqrt(whole) if shared else 0.0
