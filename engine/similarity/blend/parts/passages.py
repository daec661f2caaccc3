"""How alike two texts are to the sentence encoder, as wholes and passage by passage."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, offsets_of, quantised, unit_rows
from kbindex.util.jit import leaf

from ....results.keyphrases import Offsets
from ....text.document import Document
from ..part import BlendPart
from ..profile import Profile, ProfiledText
from ..reasons import MOST_ENTITIES_SHOWN, Reason
from ..ties import Ends, are_close

MOST_SECTIONS = 12  # a longer text has neighbouring passages pooled, which bounds the cost of a pair
ALIGNED_SHARE = 0.3  # of the evidence; the rest is the cosine of the wholes
# An explanation aligns so many passages, traces so many pairs of them, and encodes so many words of each.
_MOST_ALIGNED, _MOST_TRACED, _MOST_WORDS = 2000, 4, 20
_CLOSE_PASSAGES = 0.4  # the likeness at which two passages are a reason by themselves


class PassageAlignment(BlendPart[Array]):
    """Keeps the vector of every passage. Without an encoder those have no dimensions."""

    name = "passages"

    def profile(self, document: Document, earlier: Profile) -> Array:
        return document.passage_vectors

    def compare(self, index: Index, texts: list[Array], pairs: Array) -> Array:
        if index.encoder is None:
            return np.zeros(len(pairs))
        return np.nan_to_num(index.encoder.likeness(aligned_cosines(texts, pairs)))

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        """The closest passages, each traced to the words that the two have in common or say otherwise."""
        assert a.index.encoder is not None
        first, second = (unit_rows(self.of(text.profile).astype(np.float32)) for text in (a, b))
        sample = [np.arange(0, len(side), len(side) // _MOST_ALIGNED + 1) for side in (first, second)]
        likeness = a.index.encoder.likeness(first[sample[0]] @ second[sample[1]].T).clip(1e-6)
        weights = np.zeros_like(likeness)
        weights[np.arange(len(weights)), likeness.argmax(axis=1)] += 1 / weights.shape[0]
        weights[likeness.argmax(axis=0), np.arange(weights.shape[1])] += 1 / weights.shape[1]
        weights *= likeness
        found: defaultdict[Ends, float] = defaultdict(float)
        traced = {}
        for at in np.argsort(-weights, axis=None, kind="stable")[
            : min(np.count_nonzero(weights), _MOST_TRACED)
        ]:
            x, y = divmod(int(at), weights.shape[1])
            here, there = sample[0][x], sample[1][y]
            shares = traced[x, y] = _shared_words(a, b, here, there, (first[here], second[there]))
            if not shares and likeness[x, y] >= _CLOSE_PASSAGES:
                whole = (a.document.passages[here],), (b.document.passages[there],)
                yield Reason(float(weights[x, y]), "passages of like meaning", *whole)
                weights[x, y] = 0
            for ends, share in shares.items():
                found[ends] += share * float(weights[x, y])
        shown = sorted(found.items(), key=lambda pair: -pair[1])[:MOST_ENTITIES_SHOWN]
        for ends, weight in shown:
            yield Reason(weight, "like meaning in like passages", *ends)

        def nearest_passages() -> Iterator[Reason]:
            """Each pair with what is left of it, after the words that are shown by themselves."""
            left = weights.astype(np.float64)
            for pair, shares in traced.items():
                left[pair] *= 1 - sum(shares.get(ends, 0) for ends, _ in shown)
            for x, y in sorted(np.argwhere(left > 0).tolist(), key=lambda pair: -left[pair[0], pair[1]]):
                whole = (a.document.passages[sample[0][x]],), (b.document.passages[sample[1][y]],)
                yield Reason(float(left[x, y]), f"nearest in meaning ({likeness[x, y]:.2f})", *whole)

        if (rest := float(weights.sum(dtype=np.float64)) - sum(weight for _, weight in shown)) > 0:
            yield Reason(rest, "the general sense of the passages", behind=nearest_passages())

    def is_empty(self, features: Array) -> bool:
        return not features.any()


PART = PassageAlignment()


def _shared_words(
    a: ProfiledText, b: ProfiledText, here: int, there: int, vectors: tuple[Array, Array]
) -> dict[Ends, float]:
    """Pairs of close words in two passages, with their shares of what the passages have in common."""
    left, right = _main_words(a, here), _main_words(b, there)
    if not left or not right:
        return {}
    first, second = np.array([a.vector_of(w) for w in left]), np.array([b.vector_of(w) for w in right])
    # A word counts as far as it stands for both passages.
    forth, back = ((side @ vectors[0]).clip(0) * (side @ vectors[1]).clip(0) for side in (first, second))
    cosines, total, shares = first @ second.T, float(forth.sum() + back.sum()), {}
    for x, y in enumerate(cosines.argmax(axis=1).tolist()):
        if cosines[:, y].argmax() == x and forth[x] + back[y] > 0 and are_close(a, b, left[x], right[y]):
            shares[left[x], right[y]] = float(forth[x] + back[y]) / total
    return shares


def _main_words(text: ProfiledText, passage: int) -> list[Offsets]:
    rows = text.rows_in((text.document.passages[passage],))
    rows = rows[text.telling[rows]]
    heaviest = rows[np.argsort(-text.terms.weights[rows], kind="stable")[:_MOST_WORDS]]
    return [text.term_offsets(row) for row in heaviest.tolist()]


def aligned_cosines(texts: list[Array], pairs: Array) -> Array:
    """The cosine of each pair's aligned sections, or NaN where a text has no passage."""
    texts = [text[text.any(axis=1)] for text in texts]  # a passage of only markup has no direction
    if not (found := [_pooled(text) for text in texts if text.size]):
        return np.full(len(pairs), np.nan)
    sizes = np.array([min(len(text), MOST_SECTIONS) + 1 if text.size else 0 for text in texts])
    vectors, cosines = np.concatenate(found), np.zeros(len(pairs))
    lengths = np.sqrt(np.square(vectors, dtype=np.int32).sum(axis=1)).clip(1)
    _align(offsets_of(sizes), vectors, lengths, pairs, ALIGNED_SHARE, np.empty(MOST_SECTIONS), cosines)
    return np.where(sizes[pairs].all(axis=1), cosines, np.nan)


def _pooled(passages: Array) -> Array:
    """A row for the whole text and one for each section, in whole numbers so that products are exact."""
    count = min(len(passages), MOST_SECTIONS)
    sections = np.add.reduceat(
        unit_rows(passages.astype(np.float32)), np.arange(count) * len(passages) // count
    )
    return quantised(np.vstack([sections.sum(axis=0), sections]))


@leaf
def _cosine(vectors: Array, lengths: Array, a: int, b: int) -> float:
    first, second, total = vectors[a], vectors[b], np.int32(0)
    for dimension in range(len(first)):
        total = np.int32(total + np.int32(first[dimension]) * np.int32(second[dimension]))
    return float(total / (lengths[a] * lengths[b]))


@leaf
def _align(
    offsets: Array, vectors: Array, lengths: Array, pairs: Array, share: float, best: Array, out: Array
) -> None:
    """Match each section with its nearest in the other text, and average the two directions."""
    for pair in range(len(pairs)):
        a, b = offsets[pairs[pair, 0]], offsets[pairs[pair, 1]]
        rows, columns = offsets[pairs[pair, 0] + 1] - a - 1, offsets[pairs[pair, 1] + 1] - b - 1
        if rows < 1 or columns < 1:
            continue
        best[:columns] = -1
        forth = back = 0.0
        for row in range(rows):
            nearest = -1.0
            for column in range(columns):
                cosine = _cosine(vectors, lengths, a + 1 + row, b + 1 + column)
                nearest, best[column] = max(nearest, cosine), max(best[column], cosine)
            forth += nearest
        for column in range(columns):
            back += best[column]
        out[pair] = share * (forth / rows + back / columns) / 2 + (1 - share) * _cosine(
            vectors, lengths, a, b
        )
