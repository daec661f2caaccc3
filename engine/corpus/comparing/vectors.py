"""The vectors of stored documents, made from their profiles."""

from kbindex import Index

from ...results.arrays import DocumentArray
from ...similarity.blend.vectors import room_for_vectors, vector_of
from ..storage.entries import profile_from
from ..storage.snapshot import Snapshot

_AT_ONCE = 2000


def stored_vectors(snapshot: Snapshot, index: Index) -> DocumentArray:
    rows = snapshot.live_rows()
    vectors = room_for_vectors(index, len(rows))
    for start in range(0, len(rows), _AT_ONCE):
        for at, packed in enumerate(snapshot.packed_profiles(rows[start : start + _AT_ONCE]), start):
            vectors[at] = vector_of(index, profile_from(packed))
    return DocumentArray.of(vectors, snapshot.ids(rows))
