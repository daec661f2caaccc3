"""Eq. 6 as fitted: nodes count by their share of the weight, and edges as far as their ends match."""

import numpy as np

from kbindex.util.arrays import Array

from .graph import LabelledGraph
from .matching import Bundles, Projection, match
from .model import MatchingModel

LEAST_SIMILARITY = 0.03  # fainter likenesses explain nothing, and slow the search
LEAST_AT_ENDS = 0.3  # an edge between barely similar nodes matches by chance


def same_stems(a: LabelledGraph, b: LabelledGraph) -> Array:
    return np.asarray(np.equal.outer(np.array(a.stems, object), np.array(b.stems, object)), bool)


def project(
    model: MatchingModel, related: Array, a: LabelledGraph, b: LabelledGraph, beta: float
) -> tuple[Projection, Array, Array]:
    """The scaled projection, and the `nodes` and `ends` that it was found from."""
    similarity = model.similarity(a.wording.evidence(b.wording, related), same_stems(a, b))
    similarity[similarity < LEAST_SIMILARITY] = 0
    shares = np.sqrt(np.outer(a.weights / a.weights.sum(), b.weights / b.weights.sum()))
    nodes = similarity * shares * max(len(a), len(b))  # `match` divides by the last
    ends = similarity * (similarity >= LEAST_AT_ENDS) * (beta < 1)
    first, second = (each.bundles if beta < 1 else Bundles.edgeless(len(each)) for each in (a, b))
    found = match(nodes, first, second, beta, ends)
    if not found.score:
        return found, nodes, ends
    score = float(model.scaled(found.score, len(a) * len(b)))
    factor, node_term = score / found.score, score * (found.node_term / found.score)
    scaled = Projection(
        found.mapping, node_term, score - node_term, factor * found.per_node, factor * found.per_edge
    )
    return scaled, nodes, ends
