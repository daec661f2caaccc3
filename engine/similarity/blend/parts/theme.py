"""The cosine of two texts under latent semantic analysis."""

from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from ....text.document import Document
from ..part import BlendPart
from ..profile import Profile, ProfiledText
from ..reasons import Reason
from ..ties import close_ties
from . import words


class ThemeCosine(BlendPart[Array]):
    """Keeps the weighted sum of the vectors of a text's words: a unit vector, or zeros."""

    name = "theme"

    def profile(self, document: Document, earlier: Profile) -> Array:
        _, vectors = _word_vectors(document, earlier)
        theme = words.PART.of(earlier).weights @ vectors
        return np.asarray(theme / max(np.linalg.norm(theme), np.float32(1e-9)))

    def compare(self, index: Index, texts: list[Array], pairs: Array) -> Array:
        products = np.zeros(len(pairs))
        _dots(np.array(texts), pairs, products)
        return products

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        """Each word of `a` is shown with the nearest word of `b`."""
        a_rows, a_vectors = _word_vectors(a.document, a.profile)
        b_rows, b_vectors = _word_vectors(b.document, b.profile)
        nearest = b_rows[(a_vectors @ b_vectors.T).argmax(axis=1)]
        weights = words.PART.of(a.profile).weights * (a_vectors @ self.of(b.profile))

        ends = [(a.term_offsets(x), b.term_offsets(y)) for x, y in zip(a_rows, nearest, strict=True)]
        return close_ties(a, b, weights, ends, lambda _: "words of one theme", "faint ties of theme")

    def is_empty(self, features: Array) -> bool:
        return not np.count_nonzero(features)


PART = ThemeCosine()


def _word_vectors(document: Document, profile: Profile) -> tuple[Array, Array]:
    """The rows of a profile's words among the document's terms, and their vectors."""
    rows = document.terms.keys.searchsorted(words.PART.of(profile).ids)
    return rows, document.index.terms.vectors(document.terms.ids[rows])


@leaf
def _dots(vectors: Array, pairs: Array, out: Array) -> None:
    for pair in range(len(pairs)):
        a, b, total = pairs[pair, 0], pairs[pair, 1], 0.0
        for dimension in range(vectors.shape[1]):
            total += vectors[a, dimension] * vectors[b, dimension]
        out[pair] = total
