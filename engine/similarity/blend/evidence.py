"""Run every part of the default similarity: on a text to profile it, and on pairs to compare them."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...options.similarity import PARTS
from ...options.text import DEFAULT_LINKER
from ...text.document import Document
from .part import BlendPart
from .profile import Profile

BLEND_PARTS: list[BlendPart[Any]] = [import_module(f".parts.{name}", __package__).PART for name in PARTS]


def profile_of(document: Document, linker: str = DEFAULT_LINKER) -> Profile:
    """Analyse a document for the default measure."""
    profile = Profile(document.text, linker, {})
    for part in BLEND_PARTS:
        profile.features[part.name] = part.profile(document, profile)
    return profile


def evidence(index: Index, profiles: Sequence[Profile], pairs: Array) -> tuple[Array, Array]:
    """A column of scores for each part, and a mask of those for which either text of a pair has features."""
    found, empty = np.zeros((len(pairs), len(PARTS))), np.zeros((len(profiles), len(PARTS)), np.bool_)
    for column, part in enumerate(BLEND_PARTS):
        texts = list(map(part.of, profiles))
        found[:, column], empty[:, column] = (
            part.compare(index, texts, pairs),
            list(map(part.is_empty, texts)),
        )
    # Rounding lets a text score exactly 1 with itself.
    return np.where(found > 1 - 1e-5, 1, found.clip(0)), ~(empty[pairs[:, 0]] & empty[pairs[:, 1]])


def word_counts(profiles: Sequence[Profile]) -> Array:
    """The length of each text, by which its scores are calibrated."""
    return np.array([len(profile.features["words"]) for profile in profiles])
