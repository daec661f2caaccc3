"""The default measure: entity matching joined with inlink context, ESA, theme and words."""

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...options.similarity import PARTS, GraphSettings
from ...options.text import DEFAULT_LINKER
from ...results.similarity import Explanation, Part
from ...text.document import Document
from ..base import Measure
from .calibration import contributions, fitted_scales
from .evidence import evidence
from .profile import Profile, profile_of
from .reasons import TIES, matches_of


class Blend(Measure[Profile]):
    """A calibrated mean of the five kinds of evidence."""

    def __init__(self, index: Index, settings: GraphSettings) -> None:
        self._index = index
        self._settings = settings
        self._scales = fitted_scales(index.manifest.counts["texts"] > 0)
        self._wanted = np.array([part in settings.parts for part in PARTS])

    def prepare(self, document: Document) -> Profile:
        return profile_of(document, self._settings.linker or DEFAULT_LINKER)

    def compare(self, documents: list[Profile], pairs: Array) -> Array:
        scores: Array = self._contributions(documents, pairs).sum(axis=1)
        return np.where(scores > 1 - 1e-12, 1, scores)

    def explain(self, a: Profile, b: Profile) -> Explanation:
        added = self._contributions([a, b], np.array([[0, 1]]))[0].tolist()
        parts = tuple(Part(name, amount) for name, amount in zip(PARTS, added, strict=True))
        return Explanation(parts, matches_of(self._index, a, b, parts, TIES))

    def _contributions(self, profiles: list[Profile], pairs: Array) -> Array:
        found, available = evidence(self._index, profiles, pairs)
        words = np.array([len(profile.words) for profile in profiles])[pairs]
        return contributions(self._scales, found, available & self._wanted, words)
