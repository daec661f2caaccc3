"""The entities that the linker finds in a text, each weighted by how much it matters there."""

from dataclasses import dataclass, field

import numpy as np

from kbindex.util.arrays import Array

from ..linking import link
from ..text.document import Document
from .profile import TermProfile

MOST_TERMS = 50  # under 64, as voting keeps sets of terms in the bits of an integer
FEWEST_TERMS = 5  # a short text keeps so many, though they are everyday words
LEAST_LINK_SCORE = 0.1
LEAST_RIVAL = 0.04  # a sense that is less likely does not make a term ambiguous
OPENING = 300  # characters; a term that first occurs here gets half the bonus of one in the first words


@dataclass(slots=True)
class Mentioned:
    """All mentions of one entity."""

    text: str  # as it is first written
    senses: dict[int, float]  # of the first mention, the chosen one first; they add up to 1
    offsets: list[tuple[int, int]] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    weight: float = 0.0  # its share of the text


def mentioned(document: Document, profile: TermProfile, least_total: float) -> dict[int, Mentioned]:
    """By entity, the weightiest first. Their links' scores must add up to `least_total`."""
    links = link(document, "context", threshold=min(LEAST_LINK_SCORE, least_total))
    terms: dict[int, Mentioned] = {}
    if links.verdicts is None:
        return terms
    for start, end, entity, score, verdict in zip(
        links.starts.tolist(),
        links.ends.tolist(),
        links.entities.tolist(),
        links.scores.tolist(),
        links.verdicts,
        strict=True,
    ):
        if entity not in terms:
            terms[entity] = Mentioned(document.text[start:end], _senses(entity, verdict))
        terms[entity].offsets.append((start, end))
        terms[entity].scores.append(score)

    fits = profile.fit_of_entities(np.array(list(terms), np.int64)).tolist()
    for term, fit in zip(terms.values(), fits, strict=True):
        earliness = 1 + OPENING / (OPENING + term.offsets[0][0])
        term.weight = (max(term.scores) * sum(term.scores)) ** 0.5 * earliness * fit
    ranked = sorted(terms.items(), key=lambda item: -item[1].weight)[:MOST_TERMS]
    ranked[FEWEST_TERMS:] = [item for item in ranked[FEWEST_TERMS:] if sum(item[1].scores) >= least_total]
    total = sum(term.weight for _, term in ranked) or 1
    for _, term in ranked:
        term.weight /= total
    return dict(ranked)


def _senses(entity: int, verdict: Array) -> dict[int, float]:
    chances = zip(verdict["candidates"].tolist(), verdict["senses"].tolist(), strict=True)
    senses = {entity: max(float(verdict["sense"]), LEAST_RIVAL)}
    senses |= {rival: chance for rival, chance in chances if chance >= LEAST_RIVAL and rival != entity}
    total = sum(senses.values())
    return {sense: chance / total for sense, chance in senses.items()}
