"""One reading of a text: what it names, its stems, and its vector."""

from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, quantised, unit_rows

from ..linking import link
from ..options.text import DEFAULT_LINKER
from ..text.document import Document
from ..text.segmentation import as_read
from .labels import Labels, Occurrences

# A long text is encoded from its first passages, which tend to sum it up, and an even sample of the rest.
_OPENING_PASSAGES, _LATER_PASSAGES = 6, 18
_NO_VECTORS = np.zeros((0, 0), np.int8)


@dataclass(frozen=True, slots=True)
class Clues:
    characters: int
    occurrences: Occurrences  # in text order for each entity
    stems: Array  # sorted
    counts: Array  # of each stem
    vectors: Array  # `int8` rows for the whole and for its opening; no rows without an encoder
    theme: Array | None  # the sum of its word vectors, where the linker was used


def clues_of(document: Document, labels: Labels, encodes: bool = True) -> Clues:
    """Concepts are found by their labels, and the entities of dumps by the linker."""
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
    vectors = _vectors(document) if encodes else _NO_VECTORS
    return Clues(len(document.text), occurrences, distinct, counts, vectors, theme)


def _linked(document: Document, concepts: range) -> Occurrences:
    links = link(document, DEFAULT_LINKER)
    links = links.take((links.entities < concepts.start) | (links.entities >= concepts.stop))
    starts = document.tokens.starts
    words = starts.searchsorted(links.ends) - starts.searchsorted(links.starts)
    sense, worth = (links.scores if links.verdicts is None else links.verdicts[x] for x in ("sense", "worth"))
    nested = np.zeros(len(links), np.bool_)
    return Occurrences(links.entities, links.starts, links.ends, words, links.scores, worth, sense, nested)


def _unblocked(document: Document, found: Occurrences) -> Array:
    names = document.index.names
    places = zip(found.starts.tolist(), found.ends.tolist(), found.entities[:, None], strict=True)
    return np.array([len(names.unblocked(document.text[a:b], entity)) for a, b, entity in places], np.bool_)


def has_vectors(index: Index) -> bool:
    """An index with concepts but not their vectors is of no use to the encoder."""
    has_concepts = len(index.columns.strings("concept-labels")) > 0
    return index.encoder is not None and ("vectors-of-concepts" in index.columns or not has_concepts)


def _vectors(document: Document) -> Array:
    encoder = document.index.encoder
    if encoder is None or not has_vectors(document.index) or not document.passages:
        return _NO_VECTORS
    opening, later = document.passages[:_OPENING_PASSAGES], document.passages[_OPENING_PASSAGES:]
    count = min(len(later), _LATER_PASSAGES)
    chosen = opening + [later[len(later) * at // count] for at in range(count)]
    vectors = encoder.encode([as_read(document.segmentation.mended[start:end]) for start, end in chosen])
    return quantised(np.array([vectors.sum(axis=0), vectors[0] + vectors[1:3].sum(axis=0) / 2]))
