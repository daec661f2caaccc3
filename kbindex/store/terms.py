"""The terms of the knowledge base's texts: where they occur, and their vectors."""

from typing import TYPE_CHECKING

import numpy as np

from ..util.arrays import Array, Padded, unit_rows
from ..util.locks import cached_property
from .columns import Columns
from .manifest import Manifest

if TYPE_CHECKING:  # these load Numba, which reading vectors does without
    from ..names.terms import TermKeys, Terms
    from ..names.tokens import Tokens

DIMENSIONS = 128


class TermIndex:
    """Terms are numbered in the order of their keys. An index without texts has none."""

    def __init__(self, columns: Columns, manifest: Manifest) -> None:
        self.texts = manifest.counts["texts"]
        self.keys = columns["term-keys"]
        self.frequency = columns["term-frequency"]  # texts that hold it
        self.postings = columns.ragged("postings")  # the entities in whose texts it weighs most, sorted
        self.weights = columns["posting-weights"]  # beside `postings.values`
        self._language, self._stop_words = manifest.language, columns.strings("stop-words")
        # Row 0 of each matrix is zeros. The last of the rows by term is for the id -1.
        self._word_vectors = columns["vectors-of-terms"].reshape(-1, DIMENSIONS)
        self._word_rows = columns["vectors-by-term"]
        self._text_vectors = columns["vectors-of-texts"].reshape(-1, DIMENSIONS)
        self._text_rows = Padded(columns["vectors-by-entity"])

    @cached_property
    def keys_of(self) -> "TermKeys":
        """Gives the key of each token's term."""
        from ..names.terms import TermKeys

        return TermKeys(self._language, self._stop_words)

    def of_tokens(self, tokens: "Tokens") -> "Terms":
        return self.of_keys(self.keys_of(tokens))

    def of_every_token(self, tokens: "Tokens") -> "Terms":
        """Stop words and symbols too. The keys are not those of stems, so the index knows none of them."""
        return self.of_keys(tokens.hashes)

    def of_keys(self, keys: Array) -> "Terms":
        """The terms of a text whose tokens have these keys."""
        from ..names.terms import gather_terms

        return gather_terms(keys, self.keys, self.frequency, self.texts)

    def vectors(self, ids: Array) -> Array:
        """Unit word vectors, with zeros for a term that is rare, or unknown and so has the id -1."""
        return unit_rows(self._word_vectors.take(self._word_rows[ids], axis=0).astype(np.float32))

    def of_entity(self, entities: Array) -> Array:
        """The unit vector of each entity's own text, with zeros for one that has none."""
        return unit_rows(self.stored_of_entity(entities).astype(np.float32))

    def stored_of_entity(self, entities: Array) -> Array:
        """As `of_entity`, in 8 bits and not scaled."""
        stored: Array = self._text_vectors.take(self._text_rows[entities], axis=0)
        return stored
