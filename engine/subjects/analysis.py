"""One reading of a text: what it names, its stems, and its vector."""

from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, quantised, unit_rows

from ..linking import link
from ..options.text import DEFAULT_LINKER
from ..text.document import Document
from ..text.segmentation import as_read
from .labels import LabelMatches, Labels

# A long text is encoded from its first passages, which tend to sum it up, and an even sample of the rest.
# With a model, similar records tell what more passages would.
PASSAGES_UNTRAINED, PASSAGES_TRAINED = 24, 5
_OPENING_PASSAGES = 6  # at most
_NO_VECTORS = np.zeros((0, 0), np.int8)


@dataclass(frozen=True, slots=True)
class TextAnalysis:
    characters: int
    occurrences: LabelMatches  # in text order for each entity
    stems: Array  # sorted
    counts: Array  # of each stem
    vectors: Array  # `int8` rows for the whole and for its opening; no rows without an encoder
    theme: Array | None  # the sum of its word vectors, where the linker was used


def analyse(document: Document, labels: Labels, passages: int = PASSAGES_UNTRAINED) -> TextAnalysis:
    """Concepts are found by their labels, and the entities of dumps by the linker.

    The encoder reads at most `passages` passages.
    """
    index, tokens = document.index, document.tokens
    stems = labels.stems_of(tokens)
    occurrences, theme = labels.find(tokens, stems), None
    if index.overlay.blocked:
        occurrences = occurrences.take(_unblocked(document, occurrences))
    if len(labels.concepts) < len(index):
        occurrences += _linked(document, labels.concepts)
        terms = document.terms
        theme = unit_rows(terms.weights @ index.terms.vectors(terms.ids))
    distinct, counts = np.unique(stems, return_counts=True)
    vectors = vectors_of(index, sample_of(document, passages))
    return TextAnalysis(len(document.text), occurrences, distinct, counts, vectors, theme)


def _linked(document: Document, concepts: range) -> LabelMatches:
    links = link(document, DEFAULT_LINKER)
    links = links.take((links.entities < concepts.start) | (links.entities >= concepts.stop))
    starts = document.tokens.starts
    words = starts.searchsorted(links.ends) - starts.searchsorted(links.starts)
    sense, worth = (links.scores if links.verdicts is None else links.verdicts[x] for x in ("sense", "worth"))
    nested = np.zeros(len(links), np.bool_)
    return LabelMatches(links.entities, links.starts, links.ends, words, links.scores, worth, sense, nested)


def _unblocked(document: Document, found: LabelMatches) -> Array:
    names = document.index.names
    places = zip(found.starts.tolist(), found.ends.tolist(), found.entities[:, None], strict=True)
    return np.array([len(names.unblocked(document.text[a:b], entity)) for a, b, entity in places], np.bool_)


def has_vectors(index: Index) -> bool:
    """An index with concepts but not their vectors is of no use to the encoder."""
    has_concepts = len(index.columns.strings("concept-labels")) > 0
    return index.encoder is not None and ("vectors-of-concepts" in index.columns or not has_concepts)


def sample_of(document: Document, most: int) -> list[str]:
    """The passages that the encoder is to read."""
    if not most or not has_vectors(document.index):
        return []
    first = min(most // 2, _OPENING_PASSAGES)
    opening, later = document.passages[:first], document.passages[first:]
    count = min(len(later), most - first)
    chosen = opening + [later[len(later) * at // count] for at in range(count)]
    return [as_read(document.segmentation.mended[start:end]) for start, end in chosen]


def vectors_of(index: Index, passages: list[str]) -> Array:
    """A text's `TextAnalysis.vectors`, from its sample of passages."""
    if index.encoder is None or not passages:
        return _NO_VECTORS
    vectors = index.encoder.encode(passages)
    return quantised(np.array([vectors.sum(axis=0), vectors[0] + vectors[1:3].sum(axis=0) / 2]))
