"""How well the names of categories fit a document."""

import re
from typing import NamedTuple

import numpy as np

from kbindex import Index
from kbindex.names.flags import Shape
from kbindex.names.tokens import tokenise
from kbindex.util.arrays import Array, unit_rows

from ..relatedness.caching import cached_on_owner
from ..text.document import Document

ENCODED = 1000  # characters of the opening
KEYWORDS = 10  # that describe the rest of the text to an encoder
ENCODER_SCALE = 1.25  # a name of a few words is never as near to a text as another text is
COMMON = 0.05  # a name in such a share of all texts, as American is, goes without saying
LEAST_LINKS, LOWER_SHARE = 5, 0.03  # a word with so many links, and so few in lower case, is a proper name

_MOST_REMEMBERED = 10_000  # names of one index; the same categories come up for text after text
_QUALIFIER = re.compile(r" \(.*\)$")


class Fit(NamedTuple):
    nearness: float  # in meaning, from 0 to 1
    presence: float  # the share of its words that the text has
    lacking: list[tuple[str, int, bool]]  # the other words, each with its term and whether it comes first


class _Name(NamedTuple):
    """What a category's name is made of, whatever the document."""

    keys: list[int]
    vectors: Array
    whole: Array
    words: list[tuple[int, tuple[str, int, bool]]]  # each with its row of the above


@cached_on_owner
def _names(index: Index) -> dict[str, _Name]:
    return {}


@cached_on_owner
def _particular_words(index: Index) -> dict[tuple[str, int, bool], bool]:
    return {}


def unqualified(name: str) -> str:
    return _QUALIFIER.sub("", name)


def fits(document: Document, vector: Array, names: list[str], titles: list[str]) -> list[Fit]:
    """`vector` is the document's, and `titles` are those of its entities, whose words count as its own."""
    terms = document.index.terms
    titled = terms.of_tokens(tokenise(" ".join(titles).replace("_", " ")))
    present = {*document.terms.keys.tolist(), *titled.keys.tolist()}
    analysed = [_analysed(document.index, name) for name in names]
    if not analysed:
        return []
    is_present = [key in present for name in analysed for key in name.keys]
    # Each word must fit, so that "Rivers of Peru" does not suit the Elbe.
    cosines = np.maximum(np.concatenate([name.vectors @ vector for name in analysed]), 0)
    cosines += (1 - cosines) * np.array(is_present, np.bool_) / 2
    found, end = [], 0
    for name in analysed:
        if not name.keys:
            found.append(Fit(0, 0, []))
            continue
        start, end = end, end + len(name.keys)
        each, has = cosines[start:end], is_present[start:end]
        nearness = (
            float(max(name.whole @ vector, 0) + np.add.reduce(each) / len(each) + each[each.argmin()]) / 3
        )
        found.append(Fit(nearness, sum(has) / len(has), [word for row, word in name.words if not has[row]]))
    return found


def is_foreign(document: Document, fit: Fit) -> bool:
    """Whether a name has a number or a proper name that the text lacks.

    Pages that resemble a text are often about the same kind of thing in another year or place.
    """
    known = _particular_words(document.index)
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    for word in fit.lacking:
        if (is_particular := known.get(word)) is None:
            known[word] = is_particular = _is_particular(document.index, *word)
        if is_particular:
            return True
    return False


def _analysed(index: Index, label: str) -> _Name:
    known = _names(index)
    if (found := known.get(label)) is None:
        if len(known) >= _MOST_REMEMBERED:
            known.clear()
        tokens = tokenise(name := unqualified(label))
        terms = index.terms.of_tokens(tokens)
        vectors = index.terms.vectors(terms.ids)
        spans = zip(tokens.starts.tolist(), tokens.ends.tolist(), terms.of_token.tolist(), strict=True)
        words = [(row, (name[a:b], int(terms.ids[row]), a == 0)) for a, b, row in spans if row >= 0]
        whole = unit_rows((terms.rarity @ vectors)[None])[0]
        known[label] = found = _Name(terms.keys.tolist(), vectors, whole, words)
    return found


def encoded_nearness(document: Document, names: list[str], keywords: list[str]) -> Array | None:
    """The encoder's opinion of each name, from 0 to 1, if the index has one."""
    if (encoder := document.index.encoder) is None or not names:
        return None
    vectors = encoder.encode([document.text[:ENCODED], ", ".join(keywords[:KEYWORDS]), *names])
    likeness = encoder.likeness(vectors[2:] @ unit_rows(vectors[:2].sum(axis=0, keepdims=True))[0])
    nearness: Array = np.clip(ENCODER_SCALE * likeness, 0, 1)
    return nearness


def _is_particular(index: Index, word: str, term: int, is_first: bool) -> bool:
    """Whether a word of a name is a number or a proper name. Links tell what its capital means."""
    terms = index.terms
    if word[0].isdigit():
        return True
    if word.islower() or (term >= 0 and terms.frequency[term] > COMMON * terms.texts):
        return False
    links = index.senses_of(word).links
    if links.sum() < LEAST_LINKS:
        return not (is_first and word.istitle())
    return bool(links[:, Shape.LOWER].sum() < LOWER_SHARE * links.sum())
