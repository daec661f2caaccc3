"""What is fitted of graph matching without the paper's preset."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kbindex.util.arrays import Array

WEIGHTS = Path(__file__).with_name("weights.json")  # made by tools/fit/kgm.py
_TINY = 1e-9


@dataclass(frozen=True, slots=True)
class MatchingModel:
    """The three kinds of evidence that two nodes are alike are their words, entities and themes."""

    keyphrases: str  # the method that gives the nodes
    density: float  # nodes for the square root of the number of words
    confidence: float  # the cut of the default linker
    beta: float
    words: float  # the most that each kind of evidence can give
    entities: float
    themes: float
    words_power: float
    entities_power: float
    themes_power: float
    context: float  # how much of the evidence of entities and themes is lost between texts on other subjects
    prominence_power: float
    idf_power: float
    gain: float  # the last three set the scale
    gain_by_size: float
    steepness: float

    def weights(self, prominence: Array, idf: Array) -> Array:
        """`prominence` is the paper's weight of a node."""
        return np.asarray(prominence**self.prominence_power * (1 + idf) ** self.idf_power)

    def strengths(self, evidence: Array) -> Array:
        """What words, entities and themes each say. `evidence` has those rows, then the texts' likeness."""
        words, entities, themes, texts = evidence
        trust = 1 - self.context * (1 - texts)
        return np.array(
            [
                self.words * words**self.words_power,
                self.entities * entities**self.entities_power * trust,
                self.themes * themes**self.themes_power * trust,
            ]
        )

    def similarity(self, evidence: Array, same_stems: Array) -> Array:
        """Each kind of evidence closes its share of the gap that the others leave."""
        return np.where(same_stems, 1.0, 1 - (1 - self.strengths(evidence)).prod(axis=0))

    def scaled(self, matched: Array | float, node_pairs: Array | int) -> Array:
        """The score for a matched share, which keeps 0 and 1. Long texts match less, even on one subject."""
        matched = np.clip(matched, 0, 1)
        odds = self.gain * np.maximum(node_pairs, 1) ** self.gain_by_size * matched**self.steepness
        return np.asarray(odds / (odds + np.where(matched > 1 - _TINY, 0, 1 - matched) ** self.steepness))


@cache
def fitted() -> MatchingModel:
    return MatchingModel(**json.loads(WEIGHTS.read_bytes()))
