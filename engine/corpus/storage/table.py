"""The analyses of many stored texts, read a feature at a time. One by one, they take ten times as long."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import DTypeLike

from kbindex.util.arrays import Array, Ragged, offsets_of, unit_rows
from kbindex.util.locks import cached_property

from .entries import PROFILE_SIZES, PackedAnalysis
from .search_fields import FIELD_SIZES

_SPARSE = "concepts", "context", "entities"


class AnalysisTable:
    """Each feature has a row for each text. `profile_bytes` and `SearchFields.to_bytes` give the layout."""

    def __init__(self, packed: Sequence[PackedAnalysis]) -> None:
        self._profiles, self._fields = [each[0] for each in packed], [each[1] for each in packed]
        words, *sparse, theme, self._passages = _sizes(self._profiles, PROFILE_SIZES.size)
        lengths = [PROFILE_SIZES.size + 0 * words, 8 * words, *(4 * size for size in sparse * 2)]
        ends = accumulate([*lengths, 4 * words, 4 * theme, 8 * self._passages])
        weights = (f"{name} weights" for name in (*_SPARSE, "words"))
        self._starts = dict(
            zip(("words", *_SPARSE, *weights, "theme", "spans", "vectors"), ends, strict=True)
        )
        self._sizes = dict(zip(("words", *_SPARSE, "theme"), (words, *sparse, theme), strict=True))

    def __len__(self) -> int:
        return len(self._profiles)

    def sparse(self, name: str) -> tuple[Ragged, Array]:
        """The ids of `concepts`, `context` or `entities`, and their weights beside them."""
        sizes = self._sizes[name]
        weights = _cut(self._profiles, self._starts[f"{name} weights"], sizes, np.float32)
        return _cut(self._profiles, self._starts[name], sizes, np.uint32), weights.values

    def words(self) -> Ragged:
        """The keys of the heaviest."""
        return _cut(self._profiles, self._starts["words"], self._sizes["words"], np.uint64)

    def themes(self, width: int) -> Array:
        themes = _cut(self._profiles, self._starts["theme"], self._sizes["theme"], np.float32)
        return themes.values.reshape(len(self), width)

    def terms(self) -> tuple[Ragged, Array]:
        """The keys of all terms, and their counts beside them."""
        sizes, _ = _sizes(self._fields, FIELD_SIZES.size)
        starts = np.full(len(self), FIELD_SIZES.size + 8)  # past the key of the text
        counts = _cut(self._fields, starts + 8 * sizes, sizes, np.uint32)
        return _cut(self._fields, starts, sizes, np.uint64), counts.values

    @cached_property
    def passages(self) -> Ragged:
        """Unit vectors. Without an encoder they have no dimensions."""
        starts, offsets = self._starts["vectors"], offsets_of(self._passages)
        sizes = np.fromiter(map(len, self._profiles), np.int64, len(self)) - starts
        values = _cut(self._profiles, starts, sizes, np.int8).values.astype(np.float32)
        return Ragged(offsets, unit_rows(values.reshape(offsets[-1], len(values) // max(offsets[-1], 1))))


def _sizes(packed: list[bytes], width: int) -> list[Array]:
    """Each of the numbers with which they begin."""
    numbers = np.frombuffer(b"".join([each[:width] for each in packed]), np.uint32)
    return list(numbers.reshape(len(packed), width // 4).T.astype(np.int64))


def _cut(packed: list[bytes], starts: Array, sizes: Array, dtype: DTypeLike) -> Ragged:
    ends = starts + sizes * np.dtype(dtype).itemsize
    spans = zip(packed, starts.tolist(), ends.tolist(), strict=True)
    joined = bytearray().join([each[start:end] for each, start, end in spans])
    return Ragged(offsets_of(sizes), np.frombuffer(joined, dtype))
