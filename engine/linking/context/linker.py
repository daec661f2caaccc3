"""The default linker: a softmax over each phrase's candidates and "no entity", then the phrase's worth."""

from typing import NamedTuple

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ...text.document import Document
from ..links import ALTERNATIVES, NO_ENTITY, PREDICTION, Links
from ..spans import GivenSpans
from .candidates import EntityCandidates
from .features import CHOICE, PART_OF, Weights, load_weights, matrix, model_name
from .passages import Passage, passages
from .phrases import find_phrases
from .rewording import given_phrases

LEAST_ALTERNATIVE = 0.001
OWN_WORTH = 0.9  # a user who lists a name wants it linked


class _Linear(NamedTuple):
    """A linear model with the rows that it is to score."""

    features: Array
    weights: Array


def context_links(document: Document, given: GivenSpans | None, threshold: float) -> Links:
    """Links that score at least `threshold`: of the given spans, or else of phrases that do not overlap."""
    if not len(document.tokens) or not len(document.index.names):
        starts, ends = (given.starts, given.ends) if given else np.zeros((2, 0), np.int64)
        return Links(starts, ends, np.full(len(starts), NO_ENTITY), np.zeros(len(starts)))
    weights = load_weights(model_name(document.index))
    phrases = given_phrases(document, given) if given else find_phrases(document, document.matches)
    predicted = [predict(passage, weights)[0] for passage in passages(document, phrases)]
    predictions = (
        predicted[0] if len(predicted) == 1 else np.concatenate([np.zeros(0, PREDICTION), *predicted])
    )
    if given:
        predictions = predictions[phrases.rows["given"]]
        predictions["entity"][predictions["score"] < threshold] = NO_ENTITY
    else:
        predictions = _best_cover(phrases.rows, predictions, threshold)
    starts, ends, entities, scores = (
        predictions[field].copy() for field in ("start", "end", "entity", "score")
    )
    return Links(starts, ends, entities, scores, predictions)


def predict(passage: Passage, weights: Weights) -> tuple[Array, Array]:
    """A `PREDICTION` for each phrase, and the `CHOICE` features behind its worth."""
    candidates, wordings = passage.candidates, matrix(passage.wordings)
    predictions, choices = _choose(
        passage.phrases.rows,
        candidates,
        _Linear(matrix(candidates.features), weights.sense),
        _Linear(wordings, weights.no_entity),
        PART_OF,
    )
    by_wording = _Linear(wordings, weights.worth_of_wording)
    _weigh(passage.phrases.rows, predictions, by_wording, _Linear(matrix(choices), weights.worth_of_choice))
    return predictions, choices


@leaf
def _logit(model: _Linear, row: int) -> float:
    total = 0.0
    for column in range(len(model.weights)):
        total += model.features[row, column] * model.weights[column]
    return total


@kernel
def _choose(
    phrases: Array,
    candidates: EntityCandidates,
    senses: _Linear,
    no_entity: _Linear,
    part_of: Array,
) -> tuple[Array, Array]:
    offsets, entities, features = candidates.offsets, candidates.entities, candidates.features
    predictions, choices = np.zeros(len(phrases), PREDICTION), np.zeros(len(phrases), CHOICE)
    odds = np.zeros(len(entities))  # against no entity
    for at in range(len(phrases)):
        phrase, prediction, first, end = phrases[at], predictions[at], offsets[at], offsets[at + 1]
        prediction["start"], prediction["end"], prediction["entity"] = (
            phrase["start"],
            phrase["end"],
            NO_ENTITY,
        )
        none = _logit(no_entity, at)
        total = 0.0 if phrase["own"] else 1.0
        for row in range(first, end):
            odds[row] = np.exp(_logit(senses, row) - none)
            total += odds[row]
        for rank in range(min(1 + ALTERNATIVES, end - first)):
            best = first
            for row in range(first, end):
                best = row if odds[row] > odds[best] else best
            sense, odds[best] = odds[best] / total, -1
            if rank == 0:
                prediction["entity"], prediction["sense"], prediction["evidence"][0] = (
                    entities[best],
                    sense,
                    -none,
                )
                for column in range(len(part_of)):
                    prediction["evidence"][part_of[column]] += (
                        senses.features[best, column] * senses.weights[column]
                    )
                _describe(choices, at, features, best, sense)
            elif sense < LEAST_ALTERNATIVE:
                break
            prediction["candidates"][rank], prediction["senses"][rank] = entities[best], sense
    return predictions, choices


@leaf
def _describe(choices: Array, at: int, features: Array, row: int, sense: float) -> None:
    choice, found = choices[at], features[row]
    choice["sense"], choice["popularity"] = sense, found["popularity"]
    choice["named"], choice["title"] = found["capitalised_named"], max(found["title"], found["redirect"])
    choice["text_cosine"] = found["text_cosine"]
    choice["links"] = found["direct_links"] + found["most_shared_inlinks"]
    choice["shortened"] = max(found["shortened"], found["abbreviated"])


@leaf
def _weigh(phrases: Array, predictions: Array, by_wording: _Linear, by_choice: _Linear) -> None:
    for at in range(len(phrases)):
        prediction = predictions[at]
        logit = _logit(by_wording, at) + _logit(by_choice, at)
        worth = 1 / (1 + np.exp(-logit))
        prediction["worth"] = 1.0 if phrases[at]["given"] else max(worth, OWN_WORTH * phrases[at]["own"])
        prediction["score"] = prediction["sense"] * prediction["worth"]


@kernel
def _best_cover(phrases: Array, predictions: Array, threshold: float) -> Array:
    """The links that do not overlap and have the highest sum of score times tokens, if they score enough.

    The cut comes last, so that raising it only ever removes links.
    """
    count = len(phrases)
    gains, nexts = np.zeros(count + 1), np.zeros(count, np.int64)
    for at in range(count - 1, -1, -1):
        after = at + 1
        while after < count and phrases[after]["start"] < phrases[at]["end"]:
            after += 1
        gain = (
            predictions[at]["score"] * (phrases[at]["end_token"] - phrases[at]["first_token"]) + gains[after]
        )
        if predictions[at]["entity"] != NO_ENTITY and gain >= gains[at + 1]:
            gains[at], nexts[at] = gain, after
        else:
            gains[at] = gains[at + 1]
    kept, at, found = np.empty(count, PREDICTION), 0, 0
    while at < count:
        if nexts[at] and predictions[at]["score"] >= threshold:
            kept[found] = predictions[at]
            found += 1
        at = max(nexts[at], at + 1)
    return kept[:found]
