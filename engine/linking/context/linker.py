"""The default linker: a softmax over each phrase's candidates and "no entity", then the phrase's worth."""

from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

from ...models.trees import Trees, attribute, evaluate
from ...text.document import Document
from ..links import NO_ENTITY, PREDICTION, Links
from ..spans import GivenSpans
from .features import PART_OF, PARTS, Model, load_model, matrix, model_name
from .passages import Section, sections
from .rewording import given_phrases, running_phrases
from .votes import agree, choose, pool_twins

OWN_WORTH = 0.9  # a user who lists a name wants it linked
_SURENESS = 1.5  # a power of the score, so that a doubtful long phrase does not hide a sure short one
_COHERENCE = list(PARTS).index("coherence")


class Judged(NamedTuple):
    """For each phrase of a section."""

    predictions: Array  # `PREDICTION`, without its evidence
    features: Array  # `WORTH_FIELDS`
    log_odds: Array  # of its entity against none, after all votes


def context_links(document: Document, given: GivenSpans | None, threshold: float) -> Links:
    """Links that score at least `threshold`: of the given spans, or else of phrases that do not overlap."""
    index = document.index
    if not len(document.tokens) or not len(index.names):
        starts, ends = (given.starts, given.ends) if given else np.zeros((2, 0), np.int64)
        return Links(starts, ends, np.full(len(starts), NO_ENTITY), np.zeros(len(starts)))
    model = load_model(model_name(index))
    phrases = given_phrases(document, given) if given else running_phrases(document)
    predicted = []
    for section in sections(document, phrases):
        judged = judge(index, section, model)
        _explain(judged, model.sense, threshold)
        predicted.append(judged.predictions)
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


def judge(index: Index, section: Section, model: Model) -> Judged:
    """Choose each phrase's entity, and score the link."""
    phrases, candidates = section
    table = matrix(candidates.features)
    log_odds = agree(phrases, candidates, evaluate(model.sense, table))
    predictions, rows = choices = choose(phrases, candidates, log_odds)
    features, chosen = np.zeros((len(phrases), table.shape[1] + 1), np.float32), np.zeros(len(phrases))
    if len(table):
        # Twins share a denominator, so their joint odds grow as their joint chance does.
        odds_per_chance = log_odds[rows] - np.log(np.maximum(predictions["sense"], 1e-30))
        pool_twins(index, candidates, choices)
        chosen = odds_per_chance + np.log(np.maximum(predictions["sense"], 1e-30))
        features[:, :-1], features[:, -1] = table[rows], predictions["sense"]
    worth = 1 / (1 + np.exp(-evaluate(model.worth, features)))
    predictions["worth"] = np.maximum(np.maximum(worth, phrases["given"]), OWN_WORTH * phrases["own"])
    predictions["score"] = predictions["sense"] * predictions["worth"]
    return Judged(predictions, features, chosen)


def _explain(judged: Judged, sense: Trees, threshold: float) -> None:
    """Fill in the evidence of the links that may be shown. What the votes changed counts as coherence."""
    shown = (judged.predictions["score"] >= threshold).nonzero()[0]
    evidence = attribute(sense, judged.features[shown], PART_OF, len(PARTS))
    evidence[:, _COHERENCE] += judged.log_odds[shown] - evidence.sum(axis=1)
    judged.predictions["evidence"][shown] = evidence


@kernel
def _best_cover(phrases: Array, predictions: Array, threshold: float) -> Array:
    """The links that do not overlap and have the greatest gain, if they score enough.

    The cut comes last, so that raising it only ever removes links.
    """
    count = len(phrases)
    gains, nexts = np.zeros(count + 1), np.zeros(count, np.int64)
    for at in range(count - 1, -1, -1):
        after = at + 1
        while after < count and phrases[after]["start"] < phrases[at]["end"]:
            after += 1
        # Users' labels all score alike, and "food safety" must not tie with "food" and "safety".
        size = phrases[at]["words"] ** (2.0 if phrases[at]["own"] else 1.0)
        gain = predictions[at]["score"] ** _SURENESS * size + gains[after]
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
