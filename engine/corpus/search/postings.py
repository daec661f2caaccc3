"""The keys under which a document is filed. A word's key is its term key; the others carry their kind."""

import numpy as np

from kbindex.util.arrays import Array

from ...similarity.blend.profile import Profile
from ..storage.extras import Extras

ENTITY, CONCEPT, LINKED = (np.uint64(kind << 32) for kind in (1, 2, 3))
KIND_SIZE = np.uint64(1 << 32)
FULL = 0xFFFF  # the largest weight of a posting: a count of words, or 1 for a cosine's factor
CONCEPTS_FILED = 32


def keys_of(kind: np.uint64, entities: Array) -> Array:
    """The keys of some entities as `ENTITY`, `CONCEPT` or `LINKED`."""
    return entities.astype(np.uint64) + kind


def postings_of(profile: Profile, extras: Extras) -> tuple[Array, Array]:
    """A document's keys, and its weight under each."""
    concepts = profile.concepts
    strongest = highest(concepts.weights, CONCEPTS_FILED)
    keys = (
        extras.terms,
        keys_of(ENTITY, profile.entities),
        keys_of(CONCEPT, concepts.ids[strongest]),
        keys_of(LINKED, extras.entities),
        extras.text_key,
    )
    weights = (
        extras.counts,
        FULL * np.sqrt(profile.entity_weights),
        FULL * concepts.weights[strongest],
        np.ones(len(extras.entities) + 1),
    )
    return np.concatenate(keys), np.minimum(np.concatenate(weights), FULL).astype(np.uint16)


def highest(values: Array, top: int) -> Array:
    """The positions of the highest values, the highest first. Of equals, the earliest wins."""
    floor = np.partition(values, -top)[-top] if len(values) > top else -np.inf
    chosen: Array = (values >= floor).nonzero()[0]
    return chosen[(-values[chosen]).argsort(kind="stable")[:top]]
