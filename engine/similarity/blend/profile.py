"""What the default measure keeps of a text. Its size is bounded, so a report compares with a headline."""

from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged, offsets_of
from kbindex.util.jit import kernel

from ...linking import Links, link
from ...options.text import DEFAULT_LINKER
from ...relatedness.vectors import SparseVector, concept_vector, strongest_sum
from ...text.document import Document

MOST_WORDS, MOST_ENTITIES, MOST_CONCEPTS, MOST_PAGES = 128, 24, 300, 200
LEAST_CONFIDENCE = 0.05
INLINKS_READ = 2000  # of each entity; a hub's are sampled evenly


@dataclass(frozen=True, slots=True)
class Profile:
    """A text in five bounded forms, one for each part of the measure."""

    text: str
    linker: str
    words: Array  # term keys, sorted
    word_weights: Array
    theme: Array  # a unit vector of latent semantic analysis, or zeros
    concepts: SparseVector  # ESA
    entities: Array  # sorted
    entity_weights: Array  # they add up to 1
    context: SparseVector  # the pages that link to the entities


def profile_of(document: Document, linker: str = DEFAULT_LINKER) -> Profile:
    """Analyse a document for the default measure."""
    index, terms = document.index, document.terms
    rows, word_weights = weighed_words(document)
    entities, entity_weights = weighed_entities(index, document_links(document, linker))
    theme = word_weights @ index.terms.vectors(terms.ids[rows])
    return Profile(
        text=document.text,
        linker=linker,
        words=terms.keys[rows],
        word_weights=word_weights,
        theme=theme / max(np.linalg.norm(theme), np.float32(1e-9)),
        concepts=concept_vector(document, MOST_CONCEPTS),
        entities=entities,
        entity_weights=entity_weights,
        context=_context(index, entities, entity_weights),
    )


def document_links(document: Document, linker: str) -> Links:
    """Even the doubtful links of a document."""
    return link(document, linker, threshold=LEAST_CONFIDENCE)


def _heaviest(weights: Array, most: int) -> Array:
    if len(weights) <= most:
        return np.arange(len(weights))
    return np.sort(np.argsort(-weights, kind="stable")[:most])


def weighed_words(document: Document) -> tuple[Array, Array]:
    """Rows of the document's terms. Repeats count relative to the text's own, which grow with its length."""
    terms = document.terms
    repeats = 1 + np.log(terms.counts)
    rows = _heaviest(repeats * terms.rarity, MOST_WORDS)
    repeats = repeats[rows]
    # Even a word that every text of the knowledge base holds must weigh something.
    weights = repeats * (len(rows) / max(repeats.sum(), 1)) * np.sqrt(terms.rarity[rows] + 0.01)
    return rows, weights.astype(np.float32)


def weighed_entities(index: Index, links: Links) -> tuple[Array, Array]:
    """An entity weighs more the surer its links are, and the fewer pages link to it."""
    entities, places = np.unique(links.entities, return_inverse=True)
    pages = index.linking_pages + 2
    rarity = np.log(pages / (index.indegree[entities] + 1.0)) / np.log(pages)
    weights = np.sqrt(np.bincount(places, links.scores + 1e-6, len(entities))) * rarity
    rows = _heaviest(weights, MOST_ENTITIES)
    return entities[rows], (weights[rows] / weights[rows].sum()).astype(np.float32)


def sampled_inlinks(index: Index, entities: Array) -> Ragged:
    """At most `INLINKS_READ` inlinks of each entity, at even steps."""
    lists = [
        inlinks[:: len(inlinks) // INLINKS_READ + 1] for inlinks in map(index.inlinks, entities.tolist())
    ]
    return Ragged(offsets_of(list(map(len, lists))), np.concatenate([np.empty(0, np.uint32), *lists]))


def _context(index: Index, entities: Array, weights: Array) -> SparseVector:
    """The sum of the entities' inlink vectors. A page that links to everything says little."""
    inlinks = sampled_inlinks(index, entities)
    focus, lengths = _focus(inlinks.offsets, inlinks.values, index.outlinks.offsets)
    return strongest_sum(inlinks, weights / lengths, focus, MOST_PAGES)


@kernel
def _focus(offsets: Array, pages: Array, outlinks: Array) -> tuple[Array, Array]:
    """The weight of each page, and the length of each entity's vector."""
    focus, lengths = np.empty(len(pages), np.float32), np.empty(len(offsets) - 1)
    for at, page in enumerate(pages):
        focus[at] = np.float32(1) / np.sqrt(np.float32(outlinks[page + 1] - outlinks[page]))
    for row in range(len(lengths)):
        squares = 0.0
        for weight in focus[offsets[row] : offsets[row + 1]]:
            squares += weight * weight
        lengths[row] = np.sqrt(squares + 1e-9)
    return focus, lengths
