"""Gather the features of a text's phrases a passage at a time, so that cost and memory grow linearly."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel, leaf

from ...text.joined import JoinedTexts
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
    token_bounds: Array
    of_token: Array
    rarity: Array


class Section(NamedTuple):
    """Consecutive phrases, with all that the linker weighs. Only a very long text is cut between several."""

    phrases: Array  # `PHRASE`
    candidates: EntityCandidates


def sections(batch: JoinedTexts, phrases: Phrases) -> Iterator[Section]:
    """Cut each text's phrases into passages of equal size, and gather the features of some at a time."""
    cuts = [0]
    for first, end in pairwise(batch.bounds_in(phrases.rows["start"]).tolist()):
        pieces = -(-(end - first) // PASSAGE)
        for piece in range(pieces):
            if piece % SECTION == 0 and len(cuts) > SECTION:
                yield _section(batch, phrases, cuts)
                cuts = cuts[-1:]
            cuts.append(first + (piece + 1) * (end - first) // pieces)
    if len(cuts) > 1:
        yield _section(batch, phrases, cuts)


def _section(batch: JoinedTexts, all_phrases: Phrases, cuts: list[int]) -> Section:
    """Passage `i` has the phrases `cuts[i]:cuts[i + 1]`."""
    index, terms, phrases = batch.index, batch.terms, all_phrases.between(cuts[0], cuts[-1])
    passages, words = np.array(cuts) - cuts[0], _TermColumns(batch.token_bounds, terms.of_token, terms.rarity)
    found, typed = find_candidates(index, phrases), index.classes.of_entity
    classes = _add_types(phrases.rows, found, typed.offsets, typed.values, class_kinds(index))
    add_coherence(index, phrases.rows, passages, found, classes)
    vectors, texts = batch.once(_word_vectors), index.terms.stored_of_entity(found.entities)
    described = _add_words(phrases.rows, passages, found, words, vectors, texts)
    _add_leads(found, described, index.outlinks.offsets)
    wordings = matrix(_wordings(phrases.rows, passages, found.anchors, words))
    matrix(found.features)[:, -wordings.shape[1] :] = wordings.repeat(np.diff(found.offsets), axis=0)
    return Section(phrases.rows, found)


def _word_vectors(batch: JoinedTexts) -> Array:
    return batch.index.terms.vectors(batch.terms.ids)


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
def _add_words(
    phrases: Array,
    passages: Array,
    candidates: EntityCandidates,
    words: _TermColumns,
    vectors: Array,
    texts: Array,
) -> Array:
    """Compare each passage with its candidates' own texts. Gives a mask of those that have one."""
    offsets, features, (bounds, of_token, rarity) = candidates.offsets, candidates.features, words
    described, products = np.zeros(len(features), np.bool_), np.empty(vectors.shape[1], np.float32)
    for passage in range(len(passages) - 1):
        first, last = phrases[passages[passage]], phrases[passages[passage + 1] - 1]
        terms = of_token[bounds[first["text"]] : bounds[first["text"] + 1]]
        context, length = np.zeros(vectors.shape[1], np.float32), np.float32(1e-9)
        for term in terms[max(first["first_token"] - MARGIN, 0) : last["end_token"] + MARGIN]:
            if term >= 0:
                weight = np.float32(rarity[term])
                for axis in range(len(context)):
                    context[axis] += weight * vectors[term, axis]
        for value in context:
            length += value * value
        for row in range(offsets[passages[passage]], offsets[passages[passage + 1]]):
            described[row] = texts[row, 0] != 0 or texts[row, -1] != 0
            cosine = (
                _along(context, texts, row, products) / np.sqrt(length) if described[row] else USUAL_COSINE
            )
            features[row]["text_cosine"] = cosine
    return described


@leaf
def _along(vector: Array, stored: Array, row: int, products: Array) -> np.float32:
    """The product with a stored row's unit vector. Only the last loop cannot be vectorised."""
    squares, total = np.int32(0), np.float32(0)
    for axis in range(len(vector)):
        squares = np.int32(squares + stored[row, axis] * stored[row, axis])
    length = np.sqrt(np.float32(squares))
    for axis in range(len(vector)):
        products[axis] = vector[axis] * (np.float32(stored[row, axis]) / length)
    for axis in range(len(vector)):
        total += products[axis]
    return total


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
def _wordings(phrases: Array, passages: Array, anchors: Array, words: _TermColumns) -> Array:
    bounds, terms, rarity = words
    wordings, passage = np.zeros(len(phrases), WORDING), 0
    for at in range(len(phrases)):
        phrase, found = phrases[at], wordings[at]
        if at == passages[passage]:
            of_token, passage = terms[bounds[phrase["text"]] : bounds[phrase["text"] + 1]], passage + 1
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
        # Support is scarce in a short text.
        found["brevity"] = 1 / np.sqrt(passages[passage] - passages[passage - 1])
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
