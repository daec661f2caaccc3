"""Samples of inlinks. All lists are sampled in one order of pages, so that any two can be compared."""

from collections.abc import Iterator
from functools import lru_cache, partial
from weakref import proxy

import numpy as np

from ..util.arrays import Array, Ragged
from .columns import Columns, ColumnWriter
from .recent import Recent
from .tables import Table

LARGEST_SAMPLE = 1024
_LARGEST_CACHED = 128  # larger samples would fill the memory
_PAGE_BYTES = 4
_HUBS_CACHED = 4096
_SCATTER = 0x9E3779B1  # odd, so that multiplying by it can be undone
_GATHER = pow(_SCATTER, -1, 1 << 32)
_HUBS, _SAMPLES = "sampled-entities", "inlink-samples"


def entity_keys(entities: Array) -> list[bytes]:
    """The key of each entity in the table of inlinks."""
    return entities.astype(">u4").view("V4").tolist()  # type: ignore[no-any-return]


def page_hashes(pages: Array) -> Array:
    """Where pages come in the order of sampling, spread evenly over the range of a uint32."""
    hashes: Array = pages.astype(np.uint32, copy=False) * np.uint32(_SCATTER)
    return hashes


def lowest_hashes(pages: Array, limit: int) -> Array:
    """The `limit` pages that come first, in that order."""
    hashes = page_hashes(pages)
    hashes.sort()
    return hashes[:limit] * np.uint32(_GATHER)


def append_samples(columns: ColumnWriter, first: int, inlinks: Ragged) -> None:
    """Store a sample of each list that is too long to read whole. Row 0 is that of the entity `first`."""
    hubs = np.flatnonzero(inlinks.lengths() > LARGEST_SAMPLE)
    samples = [lowest_hashes(inlinks[hub], LARGEST_SAMPLE) for hub in hubs]
    columns.append(_HUBS, (hubs + first).astype(np.uint32))
    columns.append(_SAMPLES, np.array(samples, np.uint32))


def _inlinks(table: Table, entity: int) -> Array:
    return np.frombuffer(table.view(entity.to_bytes(4, "big")), np.uint32)


def _hub_sample(table: Table, entity: int) -> Array:
    return lowest_hashes(_inlinks(table, entity), LARGEST_SAMPLE)


class InlinkSamples:
    """Reads the stored samples, and draws those that an index lacks."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self._table = table
        self._recent: dict[int, Recent] = {}  # by limit
        self._drawn = lru_cache(_HUBS_CACHED)(partial(_hub_sample, table))
        self._stored: dict[int, Array] = {}
        if _HUBS in columns:
            samples = columns[_SAMPLES].reshape(-1, LARGEST_SAMPLE)
            self._stored = dict(zip(columns[_HUBS].tolist(), samples, strict=True))

    def joined(self, entities: Array, limit: int) -> bytes:
        """The samples end to end. A list within the limit is given as it is."""
        if limit > LARGEST_SAMPLE:
            raise ValueError(f"a sample has at most {LARGEST_SAMPLE} inlinks, not {limit}")
        if limit > _LARGEST_CACHED:
            return b"".join(self._read(limit, entities))
        if limit not in self._recent:
            # A weak reference, so that the files close as soon as the index is dropped.
            self._recent[limit] = Recent(partial(InlinkSamples._read, proxy(self), limit))
        return self._recent[limit].joined(entities)

    def _read(self, limit: int, entities: Array) -> Iterator[bytes]:
        lists = self._table.views(entity_keys(entities))
        for entity, whole in zip(entities.tolist(), lists, strict=True):
            if whole is None or len(whole) <= _PAGE_BYTES * limit:
                yield bytes(whole or b"")
            elif len(whole) <= _PAGE_BYTES * LARGEST_SAMPLE:
                yield lowest_hashes(np.frombuffer(whole, np.uint32), limit).tobytes()
            else:
                yield (self._stored[entity] if entity in self._stored else self._drawn(entity))[
                    :limit
                ].tobytes()
