"""The keys under which a document is indexed. A word's key is its term key; the others carry their kind."""

import numpy as np

from kbindex.util.arrays import Array

from ...relatedness.top_k import top_k
from ...similarity.blend.profile import Profile
from ..storage.search_fields import SearchFields

ENTITY, CONCEPT, LINKED = (np.uint64(kind << 32) for kind in (1, 2, 3))
KIND_SIZE = np.uint64(1 << 32)
FULL = 0xFFFF  # the largest weight of a posting: a count of words, or 1 for a cosine's factor
CONCEPTS_INDEXED = 32


def keys_of(kind: np.uint64, entities: Array) -> Array:
    """The keys of some entities as `ENTITY`, `CONCEPT` or `LINKED`."""
    return entities.astype(np.uint64) + kind


def postings_of(profile: Profile, search_fields: SearchFields) -> tuple[Array, Array]:
    """A document's keys, and its weight under each."""
    concepts, entities = profile.features["concepts"], profile.features["entities"]
    strongest = top_k(concepts.weights, CONCEPTS_INDEXED)
    keys = (
        search_fields.terms,
        keys_of(ENTITY, entities.ids),
        keys_of(CONCEPT, concepts.ids[strongest]),
        keys_of(LINKED, search_fields.entities),
        search_fields.text_key,
    )
    weights = (
        search_fields.counts,
        FULL * np.sqrt(entities.weights),
        FULL * concepts.weights[strongest],
        np.ones(len(search_fields.entities) + 1),
    )
    return np.concatenate(keys), np.minimum(np.concatenate(weights), FULL).astype(np.uint16)
