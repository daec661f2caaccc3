"""How well the names of categories fit a document."""

import re
from typing import NamedTuple

import numpy as np

from kbindex.names.flags import Shape
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, unit_rows

from ..text.document import Document

ENCODED = 1000  # characters of the opening
KEYWORDS = 10  # that describe the rest of the text to an encoder
ENCODER_SCALE = 1.25  # a name of a few words is never as near to a text as another text is
COMMON = 0.05  # a name in such a share of all texts, as American is, goes without saying
LEAST_LINKS, LOWER_SHARE = 5, 0.03  # a word with so many links, and so few in lower case, is a proper name

_QUALIFIER = re.compile(r" \(.*\)$")


class Fit(NamedTuple):
    nearness: float  # in meaning, from 0 to 1
    presence: float  # the share of its words that the text has
    # Pages that resemble a text are often about the same kind of thing in another year or place.
    is_foreign: bool  # it has a number or a proper name that the text lacks


def unqualified(name: str) -> str:
    return _QUALIFIER.sub("", name)


def fits(document: Document, vector: Array, names: list[str], titles: list[str]) -> list[Fit]:
    """`vector` is the document's, and `titles` are those of its entities, whose words count as its own."""
    terms = document.index.terms
    titled = terms.of_tokens(tokenise(" ".join(titles).replace("_", " ")))
    present = {*document.terms.keys.tolist(), *titled.keys.tolist()}
    found = []
    for name in map(unqualified, names):
        tokens = tokenise(name)
        if not len(words := terms.of_tokens(tokens)):
            found.append(Fit(0, 0, False))
            continue
        vectors, has = terms.vectors(words.ids), np.array([key in present for key in words.keys.tolist()])
        # Each word must fit, so that "Rivers of Peru" does not suit the Elbe.
        each = np.maximum(vectors @ vector, 0)
        each += (1 - each) * has / 2
        whole = max(unit_rows((words.rarity @ vectors)[None])[0] @ vector, 0)
        is_foreign = any(
            _is_particular(document, name[start:end], int(words.ids[row]), start == 0)
            for start, end, row in zip(tokens.starts, tokens.ends, words.of_token, strict=True)
            if row >= 0 and not has[row]
        )
        found.append(Fit(float(whole + each.mean() + each.min()) / 3, float(has.mean()), is_foreign))
    return found


def encoded_nearness(document: Document, names: list[str], keywords: list[str]) -> Array | None:
    """The encoder's opinion of each name, from 0 to 1, if the index has one."""
    if (encoder := document.index.encoder) is None or not names:
        return None
    vectors = encoder.encode([document.text[:ENCODED], ", ".join(keywords[:KEYWORDS]), *names])
    likeness = encoder.likeness(vectors[2:] @ unit_rows(vectors[:2].sum(axis=0, keepdims=True))[0])
    nearness: Array = np.clip(ENCODER_SCALE * likeness, 0, 1)
    return nearness


def _is_particular(document: Document, word: str, term: int, is_first: bool) -> bool:
    """Whether a word of a name is a number or a proper name. Links tell what its capital means."""
    terms = document.index.terms
    if word[0].isdigit():
        return True
    if word.islower() or (term >= 0 and terms.frequency[term] > COMMON * terms.texts):
        return False
    links = document.index.senses_of(word).links
    if links.sum() < LEAST_LINKS:
        return not (is_first and word.istitle())
    return bool(links[:, Shape.LOWER].sum() < LOWER_SHARE * links.sum())
