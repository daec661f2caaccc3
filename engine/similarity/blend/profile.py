"""What the default measure keeps of a text. Its size is bounded, so a report compares with a headline."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from kbindex import Index
from kbindex.names.tokens import HAS_LETTER, tokenise
from kbindex.util.arrays import Array, offsets_of
from kbindex.util.locks import cached_property

from ...linking import LEAST_SCORE, Links, link
from ...relatedness.caching import cached_on_owner
from ...results.keyphrases import Offsets
from ...text.document import Document
from ...text.pipeline import Pipeline
from .empty_words import EMPTY_WORDS

LEAST_CONFIDENCE = 0.05
_NUMBER = re.compile(r"\d+(?:\.\d+|,\d{3}(?!\d))+")
_LEAST_RARITY = 0.2  # of a word that can be a reason


@dataclass(frozen=True, slots=True)
class Profile:
    """A text, and the features that each part of the measure compares it by."""

    text: str
    linker: str
    features: dict[str, Any]  # by the name of the part


def document_links(document: Document, linker: str) -> Links:
    """Even the doubtful links of a document, if they are in words that the knowledge base can read."""
    links = link(document, linker, threshold=LEAST_CONFIDENCE)
    if (readable := document.content.readable) is None:
        return links
    before, starts = offsets_of(readable), document.tokens.starts
    return links.take(before[starts.searchsorted(links.ends)] > before[starts.searchsorted(links.starts)])


@cached_on_owner
def _pipeline(index: Index) -> Pipeline:
    return Pipeline(index.pipeline)


class ProfiledText:
    """A profile with its text analysed again. An explanation needs offsets, which a profile does not keep."""

    def __init__(self, index: Index, profile: Profile) -> None:
        self.index, self.profile = index, profile
        self.document = Document(index, profile.text, _pipeline(index))
        self.terms = self.document.terms
        self._offsets: dict[int, Offsets] = {}
        self._vectors: dict[str, Array] = {}

    @cached_property
    def _links(self) -> Links:
        return document_links(self.document, self.profile.linker)

    @cached_property
    def telling(self) -> Array:
        """A mask of the terms that say something of a subject: no bare figure, common or empty word."""
        terms, has_letter = self.terms, self.document.tokens.flags & HAS_LETTER > 0
        empty = self.terms_of(EMPTY_WORDS.get(self.index.manifest.language, ""))
        is_word = np.isin(np.arange(len(terms)), terms.of_token[has_letter])
        is_rare = terms.rarity >= _LEAST_RARITY * (self.index.terms.texts > 1000)  # few texts tell nothing
        mask: Array = is_word & is_rare & ~np.isin(terms.keys, empty)
        return mask

    def terms_of(self, phrase: str) -> Array:
        """The keys of any phrase's terms."""
        return self.index.terms.of_tokens(tokenise(phrase)).keys

    def rows_in(self, offsets: Offsets) -> Array:
        """The terms of a phrase, by their positions."""
        first, end = self.document.tokens.starts.searchsorted(offsets[0] if offsets else (0, 0))
        rows = np.unique(self.terms.of_token[first:end])
        found: Array = rows[rows >= 0]
        return found

    def tells(self, offsets: Offsets) -> bool:
        """Whether a phrase can be a reason."""
        return bool(self.telling[self.rows_in(offsets)].any())

    def vector_of(self, offsets: Offsets) -> Array:
        """A phrase by itself, to the index's encoder."""
        assert self.index.encoder is not None
        if (phrase := self.wording(offsets)) not in self._vectors:
            self._vectors[phrase] = self.index.encoder.encode([phrase])[0]
        return self._vectors[phrase]

    def term_offsets(self, row: int) -> Offsets:
        if row not in self._offsets:
            tokens, chosen = self.document.tokens, self.terms.of_token == row
            starts, ends = tokens.starts[chosen].tolist(), tokens.ends[chosen].tolist()
            numbers = (_NUMBER.match(self.profile.text, start) for start in starts)  # 3.5 is one term
            ends = [
                max(end, number.end()) if number else end for end, number in zip(ends, numbers, strict=True)
            ]
            self._offsets[row] = tuple(zip(starts, ends, strict=True))
        return self._offsets[row]

    def entity_offsets(self, entity: int) -> Offsets:
        links, chosen = self._links, self._links.entities == entity
        return tuple(zip(links.starts[chosen].tolist(), links.ends[chosen].tolist(), strict=True))

    def is_sure_of(self, entity: int) -> bool:
        """Whether a link is good enough to name its entity to a reader."""
        return bool((self._links.scores[self._links.entities == entity] >= LEAST_SCORE).any())

    def wording(self, offsets: Offsets) -> str:
        return self.profile.text[slice(*offsets[0])] if offsets else ""
