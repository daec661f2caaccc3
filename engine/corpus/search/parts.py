"""The parts of the default similarity that search scores, for one query and many stored texts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import leaf

from ...relatedness.vectors import SparseVector
from ...similarity.blend.part import BlendPart
from ...similarity.blend.parts import concepts, context, entities, theme
from ...similarity.blend.profile import Profile, ProfiledText
from ...similarity.blend.reasons import Reason
from ..storage.table import AnalysisTable

_SIEVE = 1 << 14


class SharedEntities(entities.EntityMatching):
    """Counts only the entities that both texts name, which needs no inlinks."""

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        first, second = self.of(a.profile), self.of(b.profile)
        for entity, x, y in zip(*np.intersect1d(first.ids, second.ids, return_indices=True), strict=True):
            weight, via = (
                float(np.sqrt(first.weights[x] * second.weights[y])),
                f"entity {a.index.title(entity)}",
            )
            yield Reason(weight, via, a.entity_offsets(entity), b.entity_offsets(entity))


SEARCH_PARTS: list[BlendPart[Any]] = [SharedEntities(), context.PART, concepts.PART, theme.PART]


def compared(query: Profile, texts: AnalysisTable) -> Array:
    """A row for each text, with its cosine under each of `SEARCH_PARTS`."""
    features, (linked, weights) = query.features, texts.sparse("entities")
    columns = (
        (unit_vector(features["entities"]), linked, np.sqrt(weights)),
        *((features[name], *texts.sparse(name)) for name in ("context", "concepts")),
    )
    found = np.zeros((len(SEARCH_PARTS), len(texts)))
    for out, (own, ids, weights) in zip(found, columns, strict=False):
        sieve = np.zeros(_SIEVE, np.bool_)
        sieve[own.ids % _SIEVE] = True
        own_ids, own_weights = own.ids.astype(np.uint32), own.weights.astype(np.float64)
        _cosines(ids.offsets, ids.values, weights, own_ids, own_weights, sieve, out)
    found[-1] = (texts.themes(len(features["theme"])) * features["theme"]).sum(axis=1)
    return found.T


@leaf
def _cosines(
    offsets: Array, ids: Array, weights: Array, own_ids: Array, own_weights: Array, sieve: Array, out: Array
) -> None:
    """`sieve` marks the low bits of the query's ids, which rules out most others at once."""
    for text in range(len(out)):
        place, total = 0, 0.0
        for entry in range(np.uint64(offsets[text]), np.uint64(offsets[text + 1])):
            if sieve[ids[entry] & (_SIEVE - 1)]:
                while place < len(own_ids) - 1 and own_ids[place] < ids[entry]:
                    place += 1
                if own_ids[place] == ids[entry]:
                    total += own_weights[place] * weights[entry]
        out[text] = min(total, 1.0)


def unit_vector(weighted_entities: SparseVector) -> SparseVector:
    """Their weights add up to 1, so the roots of the weights have unit length."""
    return SparseVector(weighted_entities.ids.astype(np.uint32), np.sqrt(weighted_entities.weights))
