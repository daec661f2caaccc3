"""The default linker: a softmax over each phrase's candidates and "no entity", then the phrase's worth."""

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ...text.document import Document
from ..links import ALTERNATIVES, NO_ENTITY, VERDICT, Links
from ..spans import GivenSpans
from .features import CHOICE, PART_OF, Weights, load_weights, matrix, model_name
from .passages import Passage, passages
from .phrases import find_phrases
from .rewording import given_phrases

LEAST_ALTERNATIVE = 0.001
OWN_WORTH = 0.9  # a user who lists a name wants it linked


def context_links(document: Document, given: GivenSpans | None, threshold: float) -> Links:
    """Links that score at least `threshold`: of the given spans, or else of phrases that do not overlap."""
    if not len(document.tokens) or not len(document.index.names):
        starts, ends = (given.starts, given.ends) if given else np.zeros((2, 0), np.int64)
        return Links(starts, ends, np.full(len(starts), NO_ENTITY), np.zeros(len(starts)))
    weights = load_weights(model_name(document.index))
    phrases = given_phrases(document, given) if given else find_phrases(document, document.matches)
    judged = [judge(passage, weights)[0] for passage in passages(document, phrases)]
    verdicts = judged[0] if len(judged) == 1 else np.concatenate([np.zeros(0, VERDICT), *judged])
    if given:
        verdicts = verdicts[phrases.rows["given"]]
        verdicts["entity"][verdicts["score"] < threshold] = NO_ENTITY
    else:
        verdicts = _best_cover(phrases.rows, verdicts, threshold)
    starts, ends, entities, scores = (verdicts[field].copy() for field in ("start", "end", "entity", "score"))
    return Links(starts, ends, entities, scores, verdicts)


def judge(passage: Passage, weights: Weights) -> tuple[Array, Array]:
    """A `VERDICT` for each phrase, and the `CHOICE` features behind its worth."""
    candidates, wordings = passage.candidates, matrix(passage.wordings)
    verdicts, choices = _choose(
        passage.phrases.rows,
        (candidates.offsets, candidates.entities, candidates.features),
        (matrix(candidates.features), wordings),
        (weights.sense, weights.no_entity),
        PART_OF,
    )
    worth = (weights.worth_of_wording, weights.worth_of_choice)
    _weigh(passage.phrases.rows, verdicts, (wordings, matrix(choices)), worth)
    return verdicts, choices


@leaf
def _product(features: Array, row: int, weights: Array) -> float:
    total = 0.0
    for column in range(len(weights)):
        total += features[row, column] * weights[column]
    return total


@kernel
def _choose(
    phrases: Array,
    candidates: tuple[Array, ...],
    matrices: tuple[Array, ...],
    weights: tuple[Array, ...],
    part_of: Array,
) -> tuple[Array, Array]:
    offsets, entities, features = candidates
    verdicts, choices = np.zeros(len(phrases), VERDICT), np.zeros(len(phrases), CHOICE)
    odds = np.zeros(len(entities))  # against no entity
    for at in range(len(phrases)):
        phrase, verdict, first, end = phrases[at], verdicts[at], offsets[at], offsets[at + 1]
        verdict["start"], verdict["end"], verdict["entity"] = phrase["start"], phrase["end"], NO_ENTITY
        none = _product(matrices[1], at, weights[1])
        total = 0.0 if phrase["own"] else 1.0
        for row in range(first, end):
            odds[row] = np.exp(_product(matrices[0], row, weights[0]) - none)
            total += odds[row]
        for rank in range(min(1 + ALTERNATIVES, end - first)):
            best = first
            for row in range(first, end):
                best = row if odds[row] > odds[best] else best
            sense, odds[best] = odds[best] / total, -1
            if rank == 0:
                verdict["entity"], verdict["sense"], verdict["evidence"][0] = entities[best], sense, -none
                for column in range(len(part_of)):
                    verdict["evidence"][part_of[column]] += matrices[0][best, column] * weights[0][column]
                _describe(choices, at, features, best, sense)
            elif sense < LEAST_ALTERNATIVE:
                break
            verdict["candidates"][rank], verdict["senses"][rank] = entities[best], sense
    return verdicts, choices


@leaf
def _describe(choices: Array, at: int, features: Array, row: int, sense: float) -> None:
    choice, found = choices[at], features[row]
    choice["sense"], choice["popularity"] = sense, found["popularity"]
    choice["named"], choice["title"] = found["capitalised_named"], max(found["title"], found["redirect"])
    choice["text_cosine"] = found["text_cosine"]
    choice["links"] = found["direct_links"] + found["most_shared_inlinks"]
    choice["shortened"] = max(found["shortened"], found["abbreviated"])


@leaf
def _weigh(phrases: Array, verdicts: Array, matrices: tuple[Array, ...], weights: tuple[Array, ...]) -> None:
    for at in range(len(phrases)):
        verdict = verdicts[at]
        logit = _product(matrices[0], at, weights[0]) + _product(matrices[1], at, weights[1])
        worth = 1 / (1 + np.exp(-logit))
        verdict["worth"] = 1.0 if phrases[at]["given"] else max(worth, OWN_WORTH * phrases[at]["own"])
        verdict["score"] = verdict["sense"] * verdict["worth"]


@kernel
def _best_cover(phrases: Array, verdicts: Array, threshold: float) -> Array:
    """The links that do not overlap and have the highest sum of score times tokens, if they score enough.

    The cut comes last, so that raising it only ever removes links.
    """
    count = len(phrases)
    gains, nexts = np.zeros(count + 1), np.zeros(count, np.int64)
    for at in range(count - 1, -1, -1):
        after = at + 1
        while after < count and phrases[after]["start"] < phrases[at]["end"]:
            after += 1
        gain = verdicts[at]["score"] * (phrases[at]["end_token"] - phrases[at]["first_token"]) + gains[after]
        if verdicts[at]["entity"] != NO_ENTITY and gain >= gains[at + 1]:
            gains[at], nexts[at] = gain, after
        else:
            gains[at] = gains[at + 1]
    kept, at, found = np.empty(count, VERDICT), 0, 0
    while at < count:
        if nexts[at] and verdicts[at]["score"] >= threshold:
            kept[found] = verdicts[at]
            found += 1
        at = max(nexts[at], at + 1)
    return kept[:found]
