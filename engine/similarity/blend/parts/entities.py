"""How closely the entities of one text are related to those of the other."""

from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged, distinct_places
from kbindex.util.jit import leaf

from ....relatedness.milne_witten import milne_witten_matrix
from ....relatedness.sampled import sampled_relatedness
from ....relatedness.top_k import top_k
from ....relatedness.vectors import SparseVector, stacked
from ....text.document import Document
from ...blocks import blocks
from ..part import BlendPart
from ..profile import Profile, ProfiledText, document_links
from ..reasons import MOST_ENTITIES_SHOWN, ONE_SUBJECT, Reason
from ..ties import are_close

MOST_ENTITIES = 24
SHARPNESS = 3  # relatedness is raised to this power, since any two entities are faintly related
_STRONG_TIE = 0.7  # the relatedness at which two entities are a reason, whatever their words
EXACT_GROWTH = 2  # up to which an index has no entity whose inlinks are slow to read whole
_BLOCK_SCALE = 1.6  # a block here has just one matrix, and larger ones read each inlink list less often


class _BlockSide(NamedTuple):
    """The entities of the first texts of a block of pairs, or of the second texts."""

    texts: Array  # for each pair, its text's position in `offsets`
    offsets: Array  # where each text begins in `places` and `weights`
    places: Array  # each entity's row or column in the matrix of relatedness
    weights: Array


class EntityMatching(BlendPart[SparseVector]):
    """Keeps a text's heaviest entities, with weights that add up to 1."""

    name = "entities"

    def profile(self, document: Document, earlier: Profile) -> SparseVector:
        """An entity weighs more the surer its links are, and the fewer pages link to it."""
        index, links = document.index, document_links(document, earlier.linker)
        entities, places = distinct_places(links.entities)
        pages = index.linking_pages / index.growth + 2
        rarity = np.log(pages / (index.indegree[entities] / index.growth + 1.0)) / np.log(pages)
        weights = np.sqrt(np.bincount(places, links.scores + 1e-6, len(entities))) * rarity
        rows = top_k(weights, MOST_ENTITIES)
        return SparseVector(entities[rows], (weights[rows] / weights[rows].sum()).astype(np.float32))

    def compare(self, index: Index, texts: list[SparseVector], pairs: Array) -> Array:
        """Relate all entities of a block of texts at once, so that each inlink list is read once."""
        offsets, all_ids, all_weights = stacked(texts)
        entities, weights = Ragged(offsets, all_ids), Ragged(offsets, all_weights)
        matched = np.zeros(len(pairs))
        for block in blocks(entities.lengths(), pairs, _BLOCK_SCALE):
            sides, distinct = [], []
            for side in pairs[block].T:
                used, positions = np.unique(side, return_inverse=True)
                own = entities.take(used)
                ids, places = np.unique(own.values, return_inverse=True)
                sides.append(
                    _BlockSide(positions, own.offsets, places.astype(np.uint32), weights.take(used).values)
                )
                distinct.append(ids)
            (left, right), (rows, columns), scores = sides, distinct, np.empty(len(block))
            _best_matches(_related(index, rows, columns), left, right, np.empty(MOST_ENTITIES), scores)
            matched[block] = scores
        return matched

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        left, right = self.of(a.profile), self.of(b.profile)
        related = _related(a.index, left.ids, right.ids)
        weights = np.zeros_like(related)
        weights[np.arange(len(related)), related.argmax(axis=1)] += left.weights
        weights[related.argmax(axis=0), np.arange(related.shape[1])] += right.weights
        weights *= related**SHARPNESS

        def reason(x: int, y: int) -> Reason:
            first, second = left.ids[x], right.ids[y]
            other = "" if first == second else f" ~ {a.index.title(second)} ({related[x, y]:.2f})"
            is_sure = a.is_sure_of(first) and b.is_sure_of(second)
            via = f"entity {a.index.title(first)}{other}" if is_sure else ONE_SUBJECT
            return Reason(float(weights[x, y]), via, a.entity_offsets(first), b.entity_offsets(second))

        faint = []
        for rank, at in enumerate(
            np.argsort(-weights, axis=None, kind="stable")[: np.count_nonzero(weights)]
        ):
            x, y = divmod(int(at), related.shape[1])
            first, second = left.ids[x], right.ids[y]
            ends = a.entity_offsets(first), b.entity_offsets(second)
            is_sure = a.is_sure_of(first) and b.is_sure_of(second)
            is_strong = is_sure and (first == second or related[x, y] >= _STRONG_TIE)
            if rank < MOST_ENTITIES_SHOWN and (is_strong or are_close(a, b, *ends)):
                yield reason(x, y)
            else:
                faint.append((x, y))
        if faint:
            weight = sum(float(weights[pair]) for pair in faint)
            yield Reason(weight, "faint ties between entities", behind=starmap(reason, faint))


PART = EntityMatching()


def _related(index: Index, rows: Array, columns: Array) -> Array:
    """Samples of inlinks miss only faint ties to hubs, which count for little after `SHARPNESS`."""
    return (milne_witten_matrix if index.growth <= EXACT_GROWTH else sampled_relatedness)(
        index, rows, columns
    )


@leaf
def _best_matches(related: Array, left: _BlockSide, right: _BlockSide, best: Array, out: Array) -> None:
    """Match each entity with its most related one in the other text, and average the two directions."""
    for pair in range(len(out)):
        first, end = right.offsets[right.texts[pair]], right.offsets[right.texts[pair] + 1]
        others = right.places[first:end]
        best[: len(others)] = 0
        forth = back = 0.0
        for a in range(left.offsets[left.texts[pair]], left.offsets[left.texts[pair] + 1]):
            nearest, row = 0.0, related[left.places[a]]
            for b in range(len(others)):
                relatedness = row[others[b]]
                nearest, best[b] = max(nearest, relatedness), max(best[b], relatedness)
            forth += left.weights[a] * nearest**SHARPNESS
        for b in range(len(others)):
            back += right.weights[first + b] * best[b] ** SHARPNESS
        out[pair] = (forth + back) / 2
