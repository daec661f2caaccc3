"""Turn each candidate's odds into chances, with the mentions of a name, and twin senses, voting together."""

from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

from ..links import ALTERNATIVES, NO_ENTITY, PREDICTION
from .candidates import EntityCandidates
from .coherence import links_between

LEAST_ALTERNATIVE = 0.001
LEAST_TWIN_SENSE = 0.1  # a lesser rival takes too few votes to matter
LEAST_TWIN_COSINE = 0.65  # between the texts of two entities that are nearly the same


class Choices(NamedTuple):
    """For each phrase."""

    predictions: Array  # `PREDICTION`, with the entity, its sense and its rivals
    rows: Array  # of the chosen candidate, or -1


@kernel
def agree(phrases: Array, candidates: EntityCandidates, log_odds: Array) -> Array:
    """Give each candidate its mean log odds over the phrases of a text that use a name in the same way."""
    offsets, entities = candidates.offsets, candidates.entities
    first_rows = {(np.int64(0), np.int64(NO_ENTITY)): 0}
    pools, sums, counts = np.arange(len(entities)), np.zeros(len(entities)), np.zeros(len(entities))
    for at in range(len(phrases)):
        if at and phrases[at]["text"] != phrases[at - 1]["text"]:
            first_rows.clear()
        for row in range(offsets[at], offsets[at + 1]):
            if phrases[at]["usage"] >= 0:
                pools[row] = first_rows.setdefault((phrases[at]["usage"], entities[row]), row)
            sums[pools[row]] += log_odds[row]
            counts[pools[row]] += 1
    for row in range(len(entities)):
        log_odds[row] = sums[pools[row]] / counts[pools[row]]
    return log_odds


def choose(phrases: Array, candidates: EntityCandidates, log_odds: Array) -> Choices:
    """A softmax over each phrase's candidates and "no entity"."""
    return Choices(*_choose(phrases, candidates.offsets, candidates.entities, np.exp(log_odds)))


@kernel
def _choose(phrases: Array, offsets: Array, entities: Array, odds: Array) -> tuple[Array, Array]:
    predictions, rows = np.zeros(len(phrases), PREDICTION), np.full(len(phrases), -1)
    for at in range(len(phrases)):
        phrase, prediction, first, end = phrases[at], predictions[at], offsets[at], offsets[at + 1]
        prediction["start"], prediction["end"] = phrase["start"], phrase["end"]
        prediction["entity"], total = NO_ENTITY, 0.0 if phrase["own"] else 1.0
        for row in range(first, end):
            total += odds[row]
        for rank in range(min(1 + ALTERNATIVES, end - first)):
            best = first
            for row in range(first, end):
                best = row if odds[row] > odds[best] else best
            sense, odds[best] = odds[best] / total, -1
            if rank == 0:
                prediction["entity"], prediction["sense"], rows[at] = entities[best], sense, best
            elif sense < LEAST_ALTERNATIVE:
                break
            prediction["candidates"][rank], prediction["senses"][rank] = entities[best], sense
    return predictions, rows


def pool_twins(index: Index, candidates: EntityCandidates, choices: Choices) -> None:
    """Where the two best senses are nearly the same, one takes the votes of both."""
    predictions, rows = choices
    close = (predictions["senses"][:, 1] >= LEAST_TWIN_SENSE).nonzero()[0]
    close = close[candidates.features["person"][rows[close]] == 0]  # people may have like lives
    links = links_between(index, predictions["candidates"][close, :2])
    close, links = close[links > 0], links[links > 0]
    if not len(close):
        return
    texts = index.terms.of_entity(predictions["candidates"][close, :2].ravel())
    cosines = np.einsum("ij,ij->i", texts[::2], texts[1::2])
    # Pages with like texts must link to each other. Without texts, one title must begin the other.
    doubtful = ((cosines >= LEAST_TWIN_COSINE) & (links == 2)) | (cosines == 0)
    for at, cosine in zip(close[doubtful].tolist(), cosines[doubtful].tolist(), strict=True):
        ranked, senses = predictions["candidates"][at], predictions["senses"][at]
        if cosine > 0 or _begin_alike(index, int(ranked[0]), int(ranked[1])):
            if _is_plainer(index, int(ranked[1]), int(ranked[0])):
                predictions["entity"][at] = ranked[0] = ranked[1]
            predictions["sense"][at] = senses[0] = senses[0] + senses[1]
            ranked[1:-1], senses[1:-1], senses[-1] = ranked[2:].copy(), senses[2:].copy(), 0


def _is_plainer(index: Index, a: int, b: int) -> bool:
    """Whether `a` has the title that `b`'s goes on from, and is about as well known: the safer answer."""
    return index.title(b).startswith(index.title(a) + "_") and 2 * int(index.indegree[a]) >= int(
        index.indegree[b]
    )


def _begin_alike(index: Index, a: int, b: int) -> bool:
    shorter, longer = sorted((index.title(a), index.title(b)), key=len)
    return longer.startswith(shorter + "_") and "(" not in longer
