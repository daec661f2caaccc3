"""The vectors of passages, mended where an encoder sees only the kind of text and not what it says."""

import hashlib
import random
import re
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from kbindex.util.arrays import Array, quantised, unit_rows

from .languages import stop_words

if TYPE_CHECKING:
    from kbindex.store.sentence_encoder import Encoder

_ITEM = re.compile(r"(\d++(?:[.,]\d++)?)|([^\W\d_]++)")
_LEAST_NUMBERS = 6
_TABLE_SHARE = 0.4, 0.8  # of numbers among a passage's items: where it starts to be a table, and is one
_SAMPLES, _SAMPLE_WORDS = 8, 30


def mended(encoder: "Encoder", passages: list[str], vectors: Array, language: str | None) -> Array:
    """Passages' `vectors` as `int8` rows. `language` is the text's, if it is not the index's."""
    if language:
        direction = _direction_of(encoder, language)
        vectors = unit_rows(vectors - np.outer((vectors * direction).sum(axis=1), direction))
    for row, passage in enumerate(passages):
        items = _ITEM.findall(passage)
        if not passage:
            vectors[row] = 0
        elif len(numbers := [number for number, _ in items if number]) >= _LEAST_NUMBERS:
            share = np.interp(len(numbers) / len(items), _TABLE_SHARE, (0, 0.9))
            vectors[row] = np.sqrt(1 - share) * vectors[row] + np.sqrt(share) * _hashed(
                numbers, len(vectors[row])
            )
    return quantised(vectors)


@lru_cache(maxsize=32)
def _direction_of(encoder: "Encoder", language: str) -> Array:
    """What all texts of a language have in common to an encoder: the vector of its stop words."""
    rng, words = random.Random(0), stop_words()[language]
    odds = [len(word) ** -2 if word else 0 for word in words]  # the short ones are the common ones
    samples = [" ".join(rng.choices(words, odds, k=_SAMPLE_WORDS)) for _ in range(_SAMPLES)]
    direction: Array = unit_rows(encoder.encode(samples).sum(axis=0, keepdims=True))[0]
    return direction


def _hashed(numbers: list[str], dimensions: int) -> Array:
    """A unit vector that is near another only if the two share runs of numbers."""
    runs = (" ".join(numbers[at : at + 2]).encode() for at in range(len(numbers) - 1))
    noise = np.frombuffer(b"".join(hashlib.shake_128(run).digest(dimensions) for run in runs), np.uint8)
    vector: Array = unit_rows((noise.reshape(-1, dimensions) - 127.5).sum(axis=0, keepdims=True))[0]
    return vector
