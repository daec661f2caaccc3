"""The default measure: entity matching joined with inlink context, ESA, theme, words and passages."""

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...options.similarity import PARTS, GraphSettings
from ...options.text import DEFAULT_LINKER
from ...results.similarity import Explanation, Part
from ...text.document import Document
from ..base import Measure
from .calibration import contributions, fitted_scales
from .evidence import BLEND_PARTS, evidence, profile_of, word_counts
from .profile import Profile
from .reasons import matches_of


class Blend(Measure[Profile]):
    """A calibrated mean of the parts' scores."""

    def __init__(self, index: Index, settings: GraphSettings) -> None:
        self._index = index
        self._settings = settings
        self._scales = fitted_scales(index)
        self._wanted = np.array([part in settings.parts for part in PARTS])

    def prepare(self, document: Document) -> Profile:
        return profile_of(document, self._settings.linker or DEFAULT_LINKER)

    def compare(self, documents: list[Profile], pairs: Array) -> Array:
        scores: Array = self._contributions(documents, pairs).sum(axis=1)
        return np.where(scores > 1 - 1e-12, 1, scores)

    def explain(self, a: Profile, b: Profile) -> Explanation:
        added = self._contributions([a, b], np.array([[0, 1]]))[0].tolist()
        parts = tuple(Part(name, amount) for name, amount in zip(PARTS, added, strict=True))
        explainers = {part.name: part.explain for part in BLEND_PARTS}
        return Explanation(parts, matches_of(self._index, a, b, parts, explainers, self._settings.details))

    def _contributions(self, profiles: list[Profile], pairs: Array) -> Array:
        found, available = evidence(self._index, profiles, pairs)
        return contributions(self._scales, found, available & self._wanted, word_counts(profiles)[pairs])
