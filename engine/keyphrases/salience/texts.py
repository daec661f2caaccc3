"""All that the default extractor reads of one text, or of a batch of texts laid end to end."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ...linking import LEAST_SCORE, Links, link
from ...options.text import DEFAULT_LINKER
from ...text.document import Document
from ...text.joined import JoinedTexts
from ...text.segmentation import Segmentation
from ...text.words import Words

if TYPE_CHECKING:
    from kbindex.names.matcher import Matches
    from kbindex.names.terms import Terms


@dataclass(frozen=True, slots=True)
class LinkedTexts:
    """Offsets are into `words.text`, except in the segmentations."""

    index: Index
    origins: list[int]  # where each text begins, and one past the last
    segmentations: list[Segmentation]
    words: Words
    token_starts: Array
    is_formula: Array  # for each token
    terms: "Terms"
    matches: "Matches"
    links: Links

    @classmethod
    def of_document(cls, document: Document) -> Self:
        """With the tags of the document's own pipeline."""
        from ...linking.names import find_names  # loads Numba

        return cls(
            document.index,
            [0, len(document.text) + 1],
            [document.segmentation],
            document.words,
            document.tokens.starts,
            find_names(document).is_formula,
            document.content_terms,
            document.matches,
            link(document, DEFAULT_LINKER),
        )

    @classmethod
    def of_batch(cls, batch: JoinedTexts, words: Words) -> Self:
        from ...linking.context.linker import running_links  # these load Numba
        from ...linking.names import joined_names

        links, bounds = batch.once(running_links, LEAST_SCORE)
        shifts = np.repeat(batch.origins[:-1], np.diff(bounds))
        return cls(
            batch.index,
            batch.origins,
            batch.segmentations,
            words,
            batch.tokens.starts,
            batch.once(joined_names).names.is_formula,
            batch.terms,
            batch.matches,
            Links(links.starts + shifts, links.ends + shifts, links.entities, links.scores),
        )

    def __len__(self) -> int:
        return len(self.segmentations)

    def holding(self, offsets: Array) -> Array:
        """The number of the text in which each offset lies."""
        return np.searchsorted(self.origins, offsets, "right") - 1
