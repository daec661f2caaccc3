"""Five ways in which two texts can be alike, each from 0 to 1."""

from collections.abc import Sequence

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged, offsets_of
from kbindex.util.jit import leaf

from ...options.similarity import PARTS
from ...relatedness.milne_witten import milne_witten_matrix
from ...relatedness.vectors import cosines
from ..blocks import blocks
from .profile import MOST_ENTITIES, Profile

WORDS, ENTITIES, CONTEXT, CONCEPTS, THEME = range(len(PARTS))
SHARPNESS = 3  # the power of relatedness, which leaves little of the faint ties that any two entities have
_BLOCK_SCALE = 1.6  # a block here has just one matrix, and larger ones read each inlink list less often


def evidence(index: Index, profiles: Sequence[Profile], pairs: Array) -> tuple[Array, Array]:
    """A column for each part, and a mask of those for which either text of a pair has any material."""
    found = np.zeros((len(pairs), len(PARTS)))
    words = _ragged([profile.words for profile in profiles])
    weights = np.concatenate([profile.word_weights for profile in profiles])
    themes = np.array([profile.theme for profile in profiles])
    _word_overlaps(words.offsets, words.values, weights, pairs, found[:, WORDS])
    _dots(themes, pairs, found[:, THEME])
    found[:, CONCEPTS] = cosines([profile.concepts for profile in profiles], pairs)
    found[:, CONTEXT] = cosines([profile.context for profile in profiles], pairs)
    found[:, ENTITIES] = _entity_matches(index, profiles, pairs)

    sizes = [(len(p.words), len(p.entities), len(p.context.ids), len(p.concepts.ids), 0) for p in profiles]
    has = np.array(sizes) > 0
    has[:, THEME] = themes.any(axis=1)
    # Rounding lets a text score exactly 1 with itself.
    return np.where(found > 1 - 1e-5, 1, found.clip(0)), has[pairs[:, 0]] | has[pairs[:, 1]]


def _ragged(rows: list[Array]) -> Ragged:
    return Ragged(offsets_of(list(map(len, rows))), np.concatenate(rows))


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


@leaf
def _dots(vectors: Array, pairs: Array, out: Array) -> None:
    for pair in range(len(pairs)):
        a, b, total = pairs[pair, 0], pairs[pair, 1], 0.0
        for dimension in range(vectors.shape[1]):
            total += vectors[a, dimension] * vectors[b, dimension]
        out[pair] = total


def _entity_matches(index: Index, profiles: Sequence[Profile], pairs: Array) -> Array:
    """Relate all entities of a block of texts at once, so that each inlink list is walked once."""
    entities = _ragged([profile.entities for profile in profiles])
    weights = Ragged(entities.offsets, np.concatenate([profile.entity_weights for profile in profiles]))
    matched = np.zeros(len(pairs))
    for block in blocks(entities.lengths(), pairs, _BLOCK_SCALE):
        sides, distinct = [], []
        for side in pairs[block].T:
            texts, positions = np.unique(side, return_inverse=True)
            own = entities.take(texts)
            ids, places = np.unique(own.values, return_inverse=True)
            sides.append((positions, own.offsets, places.astype(np.uint32), weights.take(texts).values))
            distinct.append(ids)
        scores = np.empty(len(block))
        related = milne_witten_matrix(index, distinct[0], distinct[1])
        _best_matches(related, sides[0], sides[1], np.empty(MOST_ENTITIES), scores)
        matched[block] = scores
    return matched


@leaf
def _best_matches(
    related: Array, left: tuple[Array, ...], right: tuple[Array, ...], best: Array, out: Array
) -> None:
    """Each entity meets its most related one in the other text; the two directions are averaged."""
    texts, offsets, rows, weights = left
    other_texts, other_offsets, columns, other_weights = right
    for pair in range(len(texts)):
        first, end = other_offsets[other_texts[pair]], other_offsets[other_texts[pair] + 1]
        others = columns[first:end]
        best[: len(others)] = 0
        forth = back = 0.0
        for a in range(offsets[texts[pair]], offsets[texts[pair] + 1]):
            nearest, row = 0.0, related[rows[a]]
            for b in range(len(others)):
                relatedness = row[others[b]]
                nearest, best[b] = max(nearest, relatedness), max(best[b], relatedness)
            forth += weights[a] * nearest**SHARPNESS
        for b in range(len(others)):
            back += other_weights[first + b] * best[b] ** SHARPNESS
        out[pair] = (forth + back) / 2
