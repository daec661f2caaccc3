"""The default linker: a softmax over each phrase's candidates and "no entity", then the phrase's worth."""

from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.names.titles import without_qualifier
from kbindex.util.arrays import Array, offsets_of
from kbindex.util.jit import kernel

from ...models.trees import Trees, attribute, evaluate
from ...text.document import Document
from ...text.joined import JoinedTexts
from ..links import LEAST_NAME_SCORE, NO_ENTITY, PREDICTION, Links
from ..spans import GivenSpans
from .features import PART_OF, PARTS, LinkerModel, load_model, matrix, model_name
from .passages import Section, sections
from .phrase_rules import LOWER
from .phrases import Phrases
from .rewording import given_phrases, running_phrases
from .votes import agree, choose, pool_twins

OWN_WORTH = 0.9  # a user who lists a name wants it linked
_SURENESS = 1.5  # a power of the score, so that a doubtful long phrase does not hide a sure short one
_DOUBTFUL_SIZE = 0.5  # less than any word's
_LEAST_CHECKED = 0.1  # a link that scores less is not worth reading a title for
_COHERENCE = list(PARTS).index("coherence")


class Judged(NamedTuple):
    """For each phrase of a section."""

    predictions: Array  # `PREDICTION`, without its evidence
    features: Array  # `WORTH_FIELDS`
    log_odds: Array  # of its entity against none, after all votes


def context_links(document: Document, given: GivenSpans | None, threshold: float) -> Links:
    """Links that score at least `threshold`: of the given spans, or else of phrases that do not overlap."""
    if given is None:
        linked, bounds = document.batch.once(running_links, threshold)
        return linked.take(slice(bounds[document.number], bounds[document.number + 1]))
    if not len(document.tokens) or not len(document.index.names):
        return Links(
            given.starts, given.ends, np.full(len(given.starts), NO_ENTITY), np.zeros(len(given.starts))
        )
    alone = document.batch.only(document.number)
    phrases = given_phrases(alone, given)
    predictions = _predict(alone, phrases, threshold)[phrases.rows["given"]]
    predictions["entity"][predictions["score"] < threshold] = NO_ENTITY
    return _links(predictions)


def running_links(batch: JoinedTexts, threshold: float) -> tuple[Links, list[int]]:
    """The links of all the texts, each with offsets into its own, and the bounds of each text's."""
    found = batch.once(_links_by_threshold)
    if found and min(found) < threshold:  # raising the cut only ever removes links
        links, bounds = found[min(found)]
        kept = links.scores >= threshold
        return links.take(kept), offsets_of(kept)[bounds].tolist()
    return found.setdefault(threshold, _running_links(batch, threshold))


def _links_by_threshold(_: JoinedTexts) -> dict[float, tuple[Links, list[int]]]:
    return {}


def _running_links(batch: JoinedTexts, threshold: float) -> tuple[Links, list[int]]:
    if not len(batch.tokens) or not len(batch.index.names):
        return _links(np.zeros(0, PREDICTION)), [0] * len(batch.origins)
    phrases = running_phrases(batch)
    predictions = _predict(batch, phrases, threshold)
    predictions = _best_cover(
        phrases.rows, predictions, _sizes(batch.index, phrases.rows, predictions), threshold
    )
    bounds = batch.bounds_in(predictions["start"])
    origins = np.repeat(batch.origins[:-1], bounds[1:] - bounds[:-1])
    predictions["start"] -= origins
    predictions["end"] -= origins
    return _links(predictions), bounds.tolist()


def _predict(batch: JoinedTexts, phrases: Phrases, threshold: float) -> Array:
    model, predicted = load_model(model_name(batch.index)), []
    for section in sections(batch, phrases):
        judged = judge(batch.index, section, model)
        _explain(judged, model.sense, threshold)
        predicted.append(judged.predictions)
    return predicted[0] if len(predicted) == 1 else np.concatenate([np.zeros(0, PREDICTION), *predicted])


def _links(predictions: Array) -> Links:
    starts, ends, entities, scores = (
        predictions[field].copy() for field in ("start", "end", "entity", "score")
    )
    return Links(starts, ends, entities, scores, predictions)


def judge(index: Index, section: Section, model: LinkerModel) -> Judged:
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
    predictions["worth"][_plain_words_as_names(index, section, predictions)] = 0
    predictions["score"] = predictions["sense"] * predictions["worth"]
    return Judged(predictions, features, chosen)


def _plain_words_as_names(index: Index, section: Section, predictions: Array) -> list[int]:
    """Words in lower case, as no link writes them, that were taken for a proper name.

    A title's first capital says nothing, so the redirect Pesky matches "pesky". Its target's later ones do.
    """
    phrases, candidates = section
    is_plain = (phrases["case"] == LOWER) & (phrases["words"] == 1) & (candidates.anchors[:, 1] == 0)
    is_likely = predictions["sense"] * predictions["worth"] >= _LEAST_CHECKED
    rows = (is_plain & is_likely & ~phrases["given"] & ~phrases["own"]).nonzero()[0]
    entities = zip(rows.tolist(), predictions["entity"][rows].tolist(), strict=True)
    return [row for row, entity in entities if _is_proper_name(index.title(entity))]


def _is_proper_name(title: str) -> bool:
    return any(word.istitle() and len(word) > 1 for word in without_qualifier(title).split("_")[1:])


def _explain(judged: Judged, sense: Trees, threshold: float) -> None:
    """Fill in the evidence of the links that may be shown. What the votes changed counts as coherence."""
    shown = (judged.predictions["score"] >= threshold).nonzero()[0]
    evidence = attribute(sense, judged.features[shown], PART_OF, len(PARTS))
    evidence[:, _COHERENCE] += judged.log_odds[shown] - evidence.sum(axis=1)
    judged.predictions["evidence"][shown] = evidence


def _sizes(index: Index, phrases: Array, predictions: Array) -> Array:
    """How much each phrase counts against those that overlap it: as a rule, its number of words."""
    own, words, starts = phrases["own"], phrases["words"], phrases["start"]
    # Users' labels all score alike, and "food safety" must not tie with "food" and "safety".
    sizes: Array = words ** np.where(own, 2.0, 1.0)
    is_sure = predictions["score"] >= LEAST_NAME_SCORE
    # A doubtful "U.S. economy" is not shown, so it must not hide the name that it begins with.
    begins_alike = starts[:-1] == starts[1:]
    hides = begins_alike & ~is_sure[:-1] & is_sure[1:] & phrases["whole_name"][1:]
    sizes[:-1][hides & (phrases["case"][:-1] != LOWER) & ~own[:-1]] = _DOUBTFUL_SIZE
    # Sainsbury's is a name of its own, and Sainsbury only a title with no page.
    for at in (begins_alike & (words[:-1] == words[1:]) & is_sure[:-1] & ~own[1:]).nonzero()[0].tolist():
        whole, bare = predictions["entity"][at : at + 2].tolist()
        if bare != NO_ENTITY and not len(index.outlinks[bare]) and not phrases["partial_name"][at + 1]:
            sizes[at + 1] *= index.title(bare) + "'s" != index.title(whole)
    return sizes


@kernel
def _best_cover(phrases: Array, predictions: Array, sizes: Array, threshold: float) -> Array:
    """The links that do not overlap and have the greatest gain, if they score enough.

    The cut comes last, so that raising it only ever removes links.
    """
    count = len(phrases)
    gains, nexts = np.zeros(count + 1), np.zeros(count, np.int64)
    for at in range(count - 1, -1, -1):
        after = at + 1
        if after < count and phrases[after]["text"] != phrases[at]["text"]:
            gains[after] = 0  # so that rounding does not depend on the texts that follow
        while after < count and phrases[after]["start"] < phrases[at]["end"]:
            after += 1
        gain = predictions[at]["score"] ** _SURENESS * sizes[at] + gains[after]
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
