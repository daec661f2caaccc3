"""Gather the features of a text's phrases a passage at a time, so that cost and memory grow linearly."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

from ...text.document import Document
from ..types import ORGANISATION, PERSON, PLACE, WORK, class_kinds
from .candidates import EntityCandidates, find_candidates
from .coherence import add_coherence
from .cues import IN, SUFFIX, THE, TITLE
from .features import WORDING
from .phrases import LOWER, UNCASED, UPPER, Phrases

PASSAGE = 128  # phrases, or about 250 words
ACRONYM_RARITY = 0.5  # for one that spells a stop word, as US does
MARGIN = 20  # tokens on either side whose words count as context too


class _TermColumns(NamedTuple):
    of_token: Array
    rarity: Array
    vectors: Array


@dataclass(frozen=True, slots=True)
class Passage:
    """Some consecutive phrases, with all that the linker weighs."""

    phrases: Phrases
    candidates: EntityCandidates
    wordings: Array  # `WORDING`, for each phrase


def passages(document: Document, phrases: Phrases) -> Iterator[Passage]:
    """Cut the phrases into passages of equal size, and gather the features of each."""
    count = len(phrases.rows)
    if not count:
        return
    index, terms = document.index, document.content_terms
    words = _TermColumns(terms.of_token, terms.rarity, index.terms.vectors(terms.ids))
    typed = index.classes.of_entity
    pieces = -(-count // PASSAGE)
    for first, end in pairwise(piece * count // pieces for piece in range(pieces + 1)):
        some = phrases.between(first, end)
        found = find_candidates(index, some)
        classes = _add_types(some.rows, found, typed.offsets, typed.values, class_kinds(index))
        _add_words(some.rows, found, words, index.terms.of_entity(found.entities), index.outlinks.offsets)
        add_coherence(index, some, found, classes)
        yield Passage(some, found, _wordings(some.rows, found.anchors, words))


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
            found["place_with_affix"] = place and phrase["cues"] & (TITLE | SUFFIX) > 0
            found["completed_agent"] = found["completed"] * (kind & (PERSON | ORGANISATION) > 0)
            found["shortened_person"] = found["shortened"] * person
            found["shortened_place"] = found["shortened"] * place
    return classes


@kernel
def _add_words(
    phrases: Array, candidates: EntityCandidates, words: _TermColumns, texts: Array, outlinks: Array
) -> None:
    """Compare the passage with each candidate's own text."""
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
    for row, entity in enumerate(entities):
        found, product = features[row], np.float32(0)
        if texts.shape[1] and (texts[row, 0] != 0 or texts[row, -1] != 0):
            for axis in range(len(context)):
                product += context[axis] * texts[row, axis]
            found["has_text"], found["text_cosine"] = 1, product / np.sqrt(length)
        links_out = entity < len(outlinks) - 1 and outlinks[entity] < outlinks[entity + 1]
        found["has_page"] = links_out or found["has_text"] > 0
        # A link to a page that does not exist leaves such an entity, often a duplicate of a real one.
        found["bare_title"] = found["title"] * (1 - found["has_page"])


@kernel
def _wordings(phrases: Array, anchors: Array, words: _TermColumns) -> Array:
    of_token, rarity = words.of_token, words.rarity
    wordings = np.zeros(len(phrases), WORDING)
    for at in range(len(phrases)):
        phrase, found = phrases[at], wordings[at]
        probability, case = phrase["link_probability"], phrase["case"]
        found["bias"], found["link_probability"] = 1, probability
        found["log_link_probability"] = np.log(probability + 0.01) if probability else -1
        found["unknown_name"] = probability == 0
        found["anchors"] = anchors[at] / (anchors[at] + 3)
        found["lower_case"], found["capitals"] = case == LOWER, case == UPPER
        found["uncased"] = case == UNCASED
        found["one_word"] = phrase["end_token"] == phrase["first_token"] + 1
        found["neighbours"], found["stop_edge"] = phrase["neighbours"], phrase["stop_edge"]
        found["brevity"] = 1 / np.sqrt(len(phrases))  # support is scarce in a short text
        found["stranger"] = phrase["partial_name"]
        found["outer_probability"] = np.sqrt(phrase["outer_probability"])
        for term in of_token[phrase["first_token"] : phrase["end_token"]]:
            found["rarity"] = max(
                found["rarity"], rarity[term] if term >= 0 else ACRONYM_RARITY * (case == UPPER)
            )
    return wordings
