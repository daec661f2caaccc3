"""The default measure: entity matching joined with inlink context, ESA, theme and words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kbindex import Index
from kbindex.arrays import Array

from ..linking import DEFAULT_LINKER
from ..results.similarity import Explanation, Part
from ..text.document import Document
from .calibration import contributions, fitted_scales
from .evidence import evidence
from .profile import Profile, profile_of
from .reasons import TIES, matches_of
from .settings import PARTS, GraphSettings


class Blend:
    def __init__(self, index: Index, settings: GraphSettings) -> None:
        self._index = index
        self._settings = settings
        self._scales = fitted_scales(index.manifest.counts["texts"] > 0)
        self._wanted = np.array([part in settings.parts for part in PARTS])

    def prepare(self, document: Document) -> Profile:
        return profile_of(document, self._settings.linker or DEFAULT_LINKER)

    def score(self, a: Profile, b: Profile) -> float:
        return float(self.scores([a, b], [(0, 1)])[0])

    def scores(self, prepared: Sequence[Profile], pairs: ArrayLike) -> Array:
        scores: Array = self._contributions(prepared, pairs).sum(axis=1)
        return np.where(scores > 1 - 1e-12, 1, scores)

    def explain(self, a: Profile, b: Profile) -> Explanation:
        added = self._contributions([a, b], [(0, 1)])[0].tolist()
        parts = tuple(Part(name, amount) for name, amount in zip(PARTS, added, strict=True))
        return Explanation(parts, matches_of(self._index, a, b, parts, TIES))

    def _contributions(self, prepared: Sequence[Profile], pairs: ArrayLike) -> Array:
        used, places = np.unique(np.asarray(pairs, np.int64), return_inverse=True)
        if not len(used):
            return np.zeros((0, len(PARTS)))
        profiles, places = [prepared[at] for at in used.tolist()], places.reshape(-1, 2)
        found, available = evidence(self._index, profiles, places)
        words = np.array([len(profile.words) for profile in profiles])[places]
        return contributions(self._scales, found, available & self._wanted, words)
