"""Count the terms of each text. The counts wait on disk; only the vocabulary stays in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.lib.format import header_data_from_array_1_0, write_array_header_1_0

from ..names.terms import NO_TERM, TermKeys, rarity_of
from ..util.arrays import Array, Ragged
from ..util.jit import leaf
from ..util.threads import in_threads
from .numbering import Numbering
from .stage import BuildState
from .texts import page_texts, tokenise_column

_TF = 1 + np.log(np.arange(1, 1 << 16))  # by count, from 1
_MOST = len(_TF)


@dataclass(frozen=True, slots=True)
class Texts:
    """Some texts as unit tf-idf vectors."""

    entities: Array
    terms: Ragged
    weights: Array  # beside `terms.values`


class TermCounts:
    """Iterating gives all texts, in batches, as often as needed."""

    def __init__(self, state: BuildState, stop_tokens: list[str], path: Path) -> None:
        self._path, self._check = path, state.check
        self._batches = self.texts = 0
        vocabulary = _Vocabulary()
        keys_of = TermKeys(state.language, stop_tokens, min(state.counts["entities"].bit_length(), 22))

        def read(frame: pl.DataFrame) -> tuple[Array, Array, Array]:
            tokens, bounds = tokenise_column(frame["text"])
            keys = keys_of(tokens)
            terms = np.flatnonzero(keys != NO_TERM)
            return frame["entity"].to_numpy(), keys[terms], terms.searchsorted(bounds)

        with path.open("wb") as file:
            for entities, keys, bounds in in_threads(read, page_texts(state)):
                for array in (entities, *vocabulary.count(keys, bounds)):
                    # `np.save` would not say why a write failed.
                    write_array_header_1_0(file, header_data_from_array_1_0(array))
                    file.write(array.data)
                self._batches += 1
                self.texts += len(entities)
        order = np.argsort(vocabulary.terms.keys)
        self.keys, self.frequency = vocabulary.terms.keys[order], vocabulary.frequency[order]
        self._ids = np.empty(len(order), np.uint32)
        self._ids[order] = np.arange(len(order), dtype=np.uint32)
        self._rarity = np.empty(len(order))
        _fill_rarity(vocabulary.frequency, self.texts, self._rarity)

    def __iter__(self) -> Iterator[Texts]:
        with self._path.open("rb") as file:
            for _ in range(self._batches):
                self._check()
                entities, offsets, terms, counts = (np.load(file) for _ in range(4))
                weights = np.empty(len(terms), np.float32)
                _weigh(offsets, terms, counts, _TF, self._rarity, weights)
                yield Texts(entities, Ragged(offsets, self._ids[terms]), weights)


class _Vocabulary:
    """The terms so far, and how many texts hold each."""

    def __init__(self) -> None:
        self.terms = Numbering()
        self.frequency = np.zeros(0, np.uint32)
        self._places = np.zeros(0, np.uint32)  # where each was last written among a batch's terms

    def count(self, keys: Array, bounds: Array) -> tuple[Array, Array, Array]:
        """For texts of these keys, the offsets of each one's distinct terms, the terms, and their counts."""
        terms, _ = self.terms(keys)
        if len(self.terms) > len(self.frequency):
            added = 0, len(self.terms)
            self.frequency, self._places = np.pad(self.frequency, added), np.pad(self._places, added)
        offsets, counts = np.zeros(len(bounds), np.int64), np.empty(len(terms), np.uint16)
        _count(terms, bounds, self.frequency, self._places, offsets, counts)
        return offsets, terms[: offsets[-1]], counts[: offsets[-1]]


@leaf
def _count(
    terms: Array, bounds: Array, frequency: Array, places: Array, offsets: Array, counts: Array
) -> None:
    """Drop each text's repeats from `terms`, in place."""
    written = 0
    for text in range(len(bounds) - 1):
        for term in terms[bounds[text] : bounds[text + 1]]:
            place = places[term]
            if offsets[text] <= place < written and terms[place] == term:
                counts[place] += counts[place] < _MOST
            else:
                places[term], terms[written], counts[written] = written, term, 1
                frequency[term] += 1
                written += 1
        offsets[text + 1] = written


@leaf
def _fill_rarity(frequency: Array, texts: int, rarity: Array) -> None:
    for term in range(len(rarity)):
        rarity[term] = rarity_of(frequency[term], texts)


@leaf
def _weigh(offsets: Array, terms: Array, counts: Array, tf: Array, rarity: Array, weights: Array) -> None:
    for text in range(len(offsets) - 1):
        squares = 0.0
        for at in range(offsets[text], offsets[text + 1]):
            weight = tf[counts[at] - 1] * rarity[terms[at]]
            weights[at], squares = weight, squares + weight * weight
        scale = 1 / np.sqrt(squares) if squares else 0.0
        for at in range(offsets[text], offsets[text + 1]):
            weights[at] *= scale
