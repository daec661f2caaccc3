"""The cosine of two texts under explicit semantic analysis."""

from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array

from ....relatedness.vectors import SparseVector, concept_vector, cosines, main_terms
from ....results.keyphrases import Offsets
from ....text.document import Document
from ..part import BlendPart
from ..profile import Profile, ProfiledText
from ..reasons import Description, Reason, strongest

MOST_CONCEPTS = 300


class SharedConcepts(BlendPart[SparseVector]):
    """Keeps the entities whose own texts are most like a text."""

    name = "concepts"

    def profile(self, document: Document, earlier: Profile) -> SparseVector:
        return concept_vector(document, MOST_CONCEPTS)

    def compare(self, index: Index, texts: list[SparseVector], pairs: Array) -> Array:
        return cosines(texts, pairs)

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        concepts, products = self.of(a.profile).shared(self.of(b.profile))

        def describe(at: int) -> Description:
            concept = concepts[at]
            return f"concept {a.index.title(concept)}", _main_term(a, concept), _main_term(b, concept)

        return strongest(products, describe, "more concepts")


PART = SharedConcepts()


def _main_term(text: ProfiledText, concept: int) -> Offsets:
    return text.term_offsets(main_terms(text.index, text.terms, np.array([concept], np.uint32))[0])
