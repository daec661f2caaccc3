"""Gather the features of a text's phrases a passage at a time, so that cost and memory grow linearly."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, offsets_of
from kbindex.util.jit import kernel, leaf

from ...text.document import Document
from ..types import ORGANISATION, PERSON, PLACE, WORK, class_kinds
from .candidates import EntityCandidates, find_candidates
from .coherence import add_coherence
from .cues import IN, SUFFIX, THE, TITLE, VERB_ENDING
from .features import WORDING, matrix
from .phrase_rules import LOWER, UNCASED, UPPER
from .phrases import Phrases

PASSAGE = 128  # phrases, or about 250 words
SECTION = 64  # passages whose phrases vote together
USUAL_COSINE = 0.35  # stands in where an entity has no text
ACRONYM_RARITY = 0.5  # for one that spells a stop word, as US does
MARGIN = 20  # tokens on either side whose words count as context too


class _TermColumns(NamedTuple):
    of_token: Array
    rarity: Array
    vectors: Array


class Section(NamedTuple):
    """Consecutive phrases, with all that the linker weighs. Only a very long text has several."""

    phrases: Array  # `PHRASE`
    candidates: EntityCandidates


def sections(document: Document, phrases: Phrases) -> Iterator[Section]:
    """Cut the phrases into passages of equal size, gather the features of each, and join them again."""
    count = len(phrases.rows)
    if not count:
        return
    index, terms = document.index, document.content_terms
    words = _TermColumns(terms.of_token, terms.rarity, index.terms.vectors(terms.ids))
    pieces = -(-count // PASSAGE)
    bounds = [piece * count // pieces for piece in range(pieces + 1)]
    for at in range(0, pieces, SECTION):
        cuts = bounds[at : at + SECTION + 1]
        found = [_passage(index, phrases.between(first, end), words) for first, end in pairwise(cuts)]
        yield Section(phrases.rows[cuts[0] : cuts[-1]], _joined(found))


def _passage(index: Index, phrases: Phrases, words: _TermColumns) -> EntityCandidates:
    found, typed = find_candidates(index, phrases), index.classes.of_entity
    classes = _add_types(phrases.rows, found, typed.offsets, typed.values, class_kinds(index))
    add_coherence(index, phrases, found, classes)
    described = _add_words(phrases.rows, found, words, index.terms.of_entity(found.entities))
    _add_leads(found, described, index.outlinks.offsets)
    wordings = matrix(_wordings(phrases.rows, found.anchors, words))
    matrix(found.features)[:, -wordings.shape[1] :] = wordings.repeat(np.diff(found.offsets), axis=0)
    return found


def _joined(passages: list[EntityCandidates]) -> EntityCandidates:
    if len(passages) == 1:
        return passages[0]
    offsets, entities, priors, features, anchors = zip(*passages, strict=True)
    return EntityCandidates(
        offsets_of(np.concatenate([np.diff(each) for each in offsets])),
        np.concatenate(entities),
        np.concatenate(priors),
        np.concatenate([matrix(each) for each in features]).view(features[0].dtype).ravel(),
        np.concatenate(anchors),
    )


@kernel
def _add_types(
    phrases: Array, candidates: EntityCandidates, bounds: Array, nodes: Array, kinds: Array
) -> Array:
    """Gives a class of each candidate, or -1."""
    offsets, entities, features = candidates.offsets, candidates.entities, candidates.features
    classes = np.full(len(entities), -1, np.int64)
    for at in range(len(phrases)):
        phrase = phrases[at]
        for row in range(offsets[at], offsets[at + 1]):
            found, entity, kind = features[row], entities[row], 0
            if entity < len(bounds) - 1:
                for node in nodes[bounds[entity] : bounds[entity + 1]]:
                    classes[row], kind = node, kind | kinds[node]
            person, place = kind & PERSON > 0, kind & PLACE > 0
            found["person"], found["place"] = person, place
            found["organisation"], found["work"] = kind & ORGANISATION > 0, kind & WORK > 0
            found["lower_case_named"] = kind > 0 and phrase["case"] == LOWER
            found["capitalised_named"] = kind > 0 and LOWER < phrase["case"] < UNCASED
            found["place_after_in"] = place and phrase["cues"] & IN > 0
            found["person_after_the"] = person and phrase["cues"] & THE > 0
            found["person_with_title"] = person and phrase["cues"] & TITLE > 0
            found["company_with_suffix"] = kind & ORGANISATION > 0 and phrase["cues"] & SUFFIX > 0
            against_title = phrase["cues"] & TITLE > 0 and kind > 0 and not person
            against_suffix = phrase["cues"] & SUFFIX > 0 and kind > 0 and not kind & ORGANISATION
            found["against_affix"] = against_title or against_suffix
            found["completed_agent"] = found["completed"] * (kind & (PERSON | ORGANISATION) > 0)
            found["shortened_person"] = found["shortened"] * person
            found["shortened_place"] = found["shortened"] * place
    return classes


@kernel
def _add_words(phrases: Array, candidates: EntityCandidates, words: _TermColumns, texts: Array) -> Array:
    """Compare the passage with each candidate's own text. Gives a mask of those that have one."""
    entities, features = candidates.entities, candidates.features
    of_token, rarity, vectors = words
    context = np.zeros(vectors.shape[1], np.float32)
    for term in of_token[max(phrases[0]["first_token"] - MARGIN, 0) : phrases[-1]["end_token"] + MARGIN]:
        if term >= 0:
            weight = np.float32(rarity[term])
            for axis in range(len(context)):
                context[axis] += weight * vectors[term, axis]
    length = np.float32(1e-9)
    for value in context:
        length += value * value
    described = np.zeros(len(entities), np.bool_)
    for row in range(len(entities)):
        product = np.float32(0)
        described[row] = texts.shape[1] > 0 and (texts[row, 0] != 0 or texts[row, -1] != 0)
        for axis in range(len(context) * described[row]):
            product += context[axis] * texts[row, axis]
        features[row]["text_cosine"] = product / np.sqrt(length) if described[row] else USUAL_COSINE
    return described


@leaf
def _add_leads(candidates: EntityCandidates, described: Array, outlinks: Array) -> None:
    """Compare each candidate with its rivals, which a tree that sees one row could not do."""
    offsets, entities, priors, features, _ = candidates
    for at in range(len(offsets) - 1):
        total, cosine, ties, pages = 1e-9, 0.0, 0.0, 0.0
        for row in range(offsets[at], offsets[at + 1]):
            found, entity = features[row], entities[row]
            links_out = entity < len(outlinks) - 1 and outlinks[entity] < outlinks[entity + 1]
            found["outshone"] = not (links_out or described[row])
            found["coherence_lead"] = found["shared_inlinks"] + found["direct_links"]
            total, cosine = total + priors[row], cosine + priors[row] * found["text_cosine"]
            ties += priors[row] * found["coherence_lead"]
            pages += priors[row] * (1 - found["outshone"])
        for row in range(offsets[at], offsets[at + 1]):
            found = features[row]
            found["text_lead"] = found["text_cosine"] - cosine / total
            found["coherence_lead"] -= ties / total
            # Having no page counts only beside rivals that have one. Such a title often duplicates a rival.
            found["outshone"] *= pages / total
            found["duplicate"] = found["outshone"] * found["title"]


@kernel
def _wordings(phrases: Array, anchors: Array, words: _TermColumns) -> Array:
    of_token, rarity = words.of_token, words.rarity
    wordings = np.zeros(len(phrases), WORDING)
    for at in range(len(phrases)):
        phrase, found = phrases[at], wordings[at]
        probability, case = phrase["link_probability"], phrase["case"]
        first, end = phrase["first_token"], phrase["end_token"]
        found["link_probability"], found["log_link_probability"] = probability, np.log(probability + 0.01)
        found["lower_case_probability"] = phrase["lower_case_probability"]
        found["unknown_name"], found["given_span"] = probability == 0, phrase["given"]
        found["phrase_anchors"] = anchors[at, 0] / (anchors[at, 0] + 3)
        found["lower_case_anchors"] = anchors[at, 1] / (anchors[at, 0] + 1)
        found["lower_case"], found["capitals"] = case == LOWER, case == UPPER
        found["uncased"], found["opens_sentence"] = case == UNCASED, phrase["opens_sentence"]
        found["words"], found["letters"] = (
            min(phrase["words"], 4) / 4,
            min(phrase["end"] - phrase["start"], 8) / 8,
        )
        found["neighbours"], found["whole_name"] = phrase["neighbours"], phrase["whole_name"]
        found["stop_first"] = case != UPPER and of_token[first] < 0  # US is not "us"
        found["stop_last"] = case != UPPER and of_token[end - 1] < 0
        found["after_the"], found["verb_ending"] = phrase["cues"] & THE > 0, phrase["cues"] & VERB_ENDING > 0
        found["titled"], found["suffixed"] = phrase["cues"] & TITLE > 0, phrase["cues"] & SUFFIX > 0
        found["after_word"] = first > 0 and of_token[first - 1] >= 0
        found["before_word"] = end < len(of_token) and of_token[end] >= 0
        found["brevity"] = 1 / np.sqrt(len(phrases))  # support is scarce in a short text
        found["partial_name"], found["seen_in_lower_case"] = (
            phrase["partial_name"],
            phrase["seen_in_lower_case"],
        )
        found["repeats"] = 1 - 1 / phrase["repeats"]
        found["outer_probability"] = np.sqrt(phrase["outer_probability"])
        for term in of_token[first:end]:
            found["rarity"] = max(
                found["rarity"], rarity[term] if term >= 0 else ACRONYM_RARITY * (case == UPPER)
            )
    return wordings
