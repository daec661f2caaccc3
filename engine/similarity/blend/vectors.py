"""A text as one dense vector, whose cosine with another's tracks the default similarity.

Each part of the profile is scaled to unit length, and then by the root of its fitted weight, so that a dot
product is the weighted mean of the parts' cosines. The sparse parts share a block, by signed feature hashing
(Weinberger et al., 2009).
"""

import numpy as np

from kbindex import Index
from kbindex.errors import DocumentError, QueryError
from kbindex.util.arrays import Array, unit_rows

from ...documents.analyser import Analyser
from ...documents.records import Failure
from ...documents.tasks import NAME_STEPS, Task
from ...documents.texts import Texts, as_records
from ...options.similarity import PARTS
from ...results.arrays import DocumentArray
from ...text.document import Document, encode_together
from .calibration import fitted_scales, length_shares
from .evidence import profile_of
from .profile import Profile

HASHED, HASHED_BESIDE_ENCODER = 2048, 512  # dimensions; an encoder leaves the sparse parts less to say
MOST_BYTES = 10_000_000_000  # of the vectors that one call returns
_SPARSE = ("words", "entities", "context", "concepts")
_PLACES = 2  # that each feature takes, so that one collision cannot make two short texts alike
_MULTIPLIERS = np.random.PCG64(0).random_raw((len(_SPARSE), 2, _PLACES, 1)) | np.uint64(1)


def _sizes(index: Index) -> dict[str, int]:
    return {
        "hashed": HASHED_BESIDE_ENCODER if index.encoder else HASHED,
        "theme": index.terms.vectors(np.empty(0, np.int64)).shape[1],
        "encoder": index.encoder.dimensions if index.encoder else 0,
    }


def dimension_names(index: Index) -> list[str]:
    return [f"{block}{at}" for block, size in _sizes(index).items() for at in range(size)]


def room_for_vectors(index: Index, count: int) -> Array:
    """An array to fill, unless it would be too large."""
    size = sum(_sizes(index).values())
    if count > (most := MOST_BYTES // (4 * size)):
        raise QueryError(
            f"the vectors of {count:,} documents need more than {MOST_BYTES // 10**9} GB; "
            f"give `Engine.vectors` up to {most:,} at a time"
        )
    return np.empty((count, size), np.float32)


def vectors_of(
    analyser: Analyser, documents: Texts, workers: int | None, scheduler: str | None
) -> DocumentArray:
    """A row for each document. A failure raises, since a missing row would shift the others."""
    records = list(as_records(documents))
    vectors = room_for_vectors(analyser.index, len(records))
    for at, outcome in enumerate(analyser.run_many(VECTOR_TASK, records, workers, scheduler)):
        if isinstance(outcome, Failure):
            raise DocumentError(f"{outcome.id}: {outcome.error}")
        vectors[at] = outcome.result
    return DocumentArray.of(vectors, (record.id for record in records))


def vector_of(index: Index, profile: Profile) -> Array:
    """Of unit length, or all zeros for a text that has no features."""
    features, sizes = profile.features, _sizes(index)
    shares = length_shares(np.full((1, 2), len(features["words"])))[:, 0]
    weights = shares @ np.array([scale.weights for scale in fitted_scales(index)])
    roots = dict(zip(PARTS, np.sqrt(weights), strict=True))
    hashed = np.zeros(sizes["hashed"])
    for name, (first, second) in zip(_SPARSE, _MULTIPLIERS, strict=True):
        mixed = (features[name].ids.astype(np.uint64) + np.uint64(1)) * first
        mixed = ((mixed ^ mixed >> np.uint64(32)) * second >> np.uint64(32)).astype(np.int64)
        signed = (1 - 2 * (mixed & 1)) * features[name].weights
        places = (mixed >> 1) % len(hashed)
        hashed += roots[name] * unit_rows(
            np.bincount(places.ravel(), signed.ravel(), len(hashed)).astype(float)
        )
    whole = np.zeros(sizes["encoder"])
    if features["passages"].size:
        whole = unit_rows(unit_rows(features["passages"].astype(float)).sum(axis=0))
    blocks = hashed, roots["theme"] * features["theme"], roots["passages"] * whole
    return unit_rows(np.concatenate(blocks)).astype(np.float32)


def _of_document(document: Document) -> Array:
    return vector_of(document.index, profile_of(document))


VECTOR_TASK = Task.of(_of_document, needs_words=False, steps=(*NAME_STEPS, encode_together))
