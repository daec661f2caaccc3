"""Give each document its group. The groups are found in a sample, so the time grows only with the size."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from kbindex.util.arrays import Array

from ...documents.records import Identifier
from ..storage.entries import Analysis, key_of
from ..storage.snapshot import Snapshot
from .partition import partition_of
from .space import DocumentSpace

SAMPLE = 6000
_BATCH = 2000


@dataclass(frozen=True, slots=True)
class Assignment:
    """Arrays with an item for each document, but for the last two."""

    groups: Array  # the nearest, even for an outlier; -1 for an empty text
    is_outlier: Array
    typicality: Array  # the cosine with its group's centre
    text_keys: Array
    sample: Array  # the positions of the documents that the groups were found in, in a random order
    vectors: Array  # of those


def assignment_of(
    snapshot: Snapshot, rows: Array, ids: Sequence[Identifier], count: int | None
) -> Assignment:
    size = len(rows)
    groups, is_outlier = np.full(size, -1), np.ones(size, np.bool_)
    typicality, text_keys = np.zeros(size, np.float32), np.zeros(size, np.uint64)
    known, analyses, rest = _sample(snapshot, rows, ids)
    if not analyses:
        return Assignment(groups, is_outlier, typicality, text_keys, known, np.zeros((0, 0), np.float32))
    text_keys[known] = _text_keys(analyses)
    # Copies count once, and the order is that of the texts' hashes, whatever order they were added in.
    distinct, firsts, copies = np.unique(text_keys[known], return_index=True, return_inverse=True)
    analyses = [analyses[first] for first in firsts]
    space = DocumentSpace(analyses)
    vectors = space.vectors(analyses)
    partition = partition_of(vectors, count)
    groups[known], is_outlier[known] = partition.groups[copies], partition.is_outlier[copies]
    typicality[known] = (vectors * partition.centres[partition.groups]).sum(axis=1)[copies]

    leads = np.full(size, np.inf)
    for start in range(0, len(rest), _BATCH):
        batch, analyses = _filled(snapshot, rows, rest[start : start + _BATCH])
        if analyses:
            others = space.vectors(analyses)
            groups[batch], leads[batch] = partition.place(others)
            typicality[batch] = (others * partition.centres[groups[batch]]).sum(axis=1)
            text_keys[batch] = _text_keys(analyses)
    if len(placed := rest[groups[rest] >= 0]):
        # As large a share as in the sample are outliers: those whose group is least clear.
        is_outlier[placed] = leads[placed] < np.quantile(leads[placed], partition.is_outlier.mean())
        twins = distinct.searchsorted(text_keys[placed]).clip(max=len(distinct) - 1)
        is_copy = distinct[twins] == text_keys[placed]
        groups[placed[is_copy]] = partition.groups[twins[is_copy]]
        is_outlier[placed[is_copy]] = partition.is_outlier[twins[is_copy]]
    order = copies.argsort(kind="stable")
    return Assignment(groups, is_outlier, typicality, text_keys, known[order], vectors[copies[order]])


def _sample(
    snapshot: Snapshot, rows: Array, ids: Sequence[Identifier]
) -> tuple[Array, list[Analysis], Array]:
    """The positions and analyses of some documents that are not empty, and the positions not yet read."""
    keys = list(map(key_of, ids))
    hashes = np.fromiter(map(crc32, keys), np.uint64, len(keys)) * np.uint64(0x9E3779B97F4A7C15)
    order = hashes.argsort(kind="stable")
    positions, read = [order[:0]], 0
    analyses: list[Analysis] = []
    texts: set[int] = set()
    # Copies and empty texts do not fill the sample, up to a bound on its memory.
    while read < len(order) and len(texts) < SAMPLE and len(analyses) < 5 * SAMPLE:
        batch = order[read : read + max(SAMPLE - len(texts), SAMPLE // 10)]
        found = _filled(snapshot, rows, batch)
        positions.append(found[0])
        analyses += found[1]
        texts.update(_text_keys(found[1]).tolist())
        read += len(batch)
    return np.concatenate(positions), analyses, np.sort(order[read:])


def _filled(snapshot: Snapshot, rows: Array, positions: Array) -> tuple[Array, list[Analysis]]:
    """Those of some documents that are not empty."""
    analyses = snapshot.analyses(rows[positions])
    kept = [at for at, each in enumerate(analyses) if len(each.search_fields.terms)]
    return positions[kept], [analyses[at] for at in kept]


def _text_keys(analyses: Sequence[Analysis]) -> Array:
    return np.array([each.search_fields.text_key[0] for each in analyses], np.uint64)
