"""The parts of the default similarity that search scores, two of them in a form of its own."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...relatedness.vectors import SparseVector, cosines
from ...similarity.blend.part import BlendPart
from ...similarity.blend.parts import concepts, context, entities, theme
from ...similarity.blend.profile import ProfiledText
from ...similarity.blend.reasons import Reason


class SharedEntities(entities.EntityMatching):
    """Counts only the entities that both texts name, which needs no inlinks."""

    def compare(self, index: Index, texts: list[SparseVector], pairs: Array) -> Array:
        return cosines(list(map(unit_vector, texts)), pairs)

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        first, second = self.of(a.profile), self.of(b.profile)
        for entity, x, y in zip(*np.intersect1d(first.ids, second.ids, return_indices=True), strict=True):
            weight, via = (
                float(np.sqrt(first.weights[x] * second.weights[y])),
                f"entity {a.index.title(entity)}",
            )
            yield Reason(weight, via, a.entity_offsets(entity), b.entity_offsets(entity))


class Float32ThemeCosine(theme.ThemeCosine):
    """Sums in single precision."""

    def compare(self, index: Index, texts: list[Array], pairs: Array) -> Array:
        return np.asarray(np.array(texts)[pairs.T].prod(axis=0).sum(axis=1))


SEARCH_PARTS: list[BlendPart[Any]] = [SharedEntities(), context.PART, concepts.PART, Float32ThemeCosine()]


def unit_vector(weighted_entities: SparseVector) -> SparseVector:
    """Their weights add up to 1, so the roots of the weights have unit length."""
    return SparseVector(weighted_entities.ids.astype(np.uint32), np.sqrt(weighted_entities.weights))
