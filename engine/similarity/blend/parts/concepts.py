"""The cosine of two texts under explicit semantic analysis."""

from collections.abc import Iterator

from kbindex import Index
from kbindex.util.arrays import Array

from ....relatedness.vectors import SparseVector, concept_vector, cosines, main_terms
from ....results.keyphrases import Offsets
from ....text.document import Document
from ..part import BlendPart
from ..profile import Profile, ProfiledText
from ..reasons import ONE_SUBJECT, Reason
from ..ties import close_ties, names_both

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

        ends = list(zip(_main_words(a, concepts), _main_words(b, concepts), strict=True))

        def via(at: int) -> str:
            concept = concepts[at]
            return f"concept {a.index.title(concept)}" if names_both(a, b, concept) else ONE_SUBJECT

        return close_ties(a, b, products, ends, via, "faint ties through concepts")


PART = SharedConcepts()


def _main_words(text: ProfiledText, concepts: Array) -> list[Offsets]:
    return [text.term_offsets(row) for row in main_terms(text.index, text.terms, concepts).tolist()]
