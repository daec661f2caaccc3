"""The labelled keyphrase graph of a document (Huynh, PhamNguyen and Do, 2022, section II-C)."""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, Ragged
from kbindex.util.locks import cached_property
from kbindex.util.pagerank import pagerank_of_matrix

from ...options.similarity import GraphSettings
from ...results.graph import KeyphraseGraph, Node
from ...results.keyphrases import LinkedEntity
from ...text.document import Document
from .centrality import closeness
from .edges import adjacency, edge_weights, listed
from .labels import classes_named
from .matching import Bundles
from .model import MatchingModel, fitted
from .nodes import node_phrases
from .wording import Wording


@dataclass(frozen=True, eq=False)
class LabelledGraph:
    """A graph as users see it, and in the arrays that matching reads."""

    described: KeyphraseGraph
    digest: bytes  # of the text; it puts any two graphs in an order of their own
    stems: tuple[str, ...]
    entities: Ragged
    classes: Ragged
    weights: Array
    wording: Wording

    def __len__(self) -> int:
        return len(self.stems)

    @cached_property
    def bundles(self) -> Bundles:
        """Made on demand, as the fitted score gives edges no share."""
        return Bundles.of(len(self), self.described.edges)


def text_digest(text: str) -> bytes:
    """What stands for a text once it is prepared."""
    return sha256(text.encode(errors="surrogatepass")).digest()


def build_graph(
    document: Document, settings: GraphSettings, model: MatchingModel | None = None
) -> LabelledGraph:
    """Choose the keyphrases, label and join them, and weigh each. `model` replaces the fitted one."""
    index, model = document.index, model or fitted()
    phrases, linked, idf, sentences = node_phrases(document, settings, model)
    entities = Ragged.of(linked)
    classes = Ragged.of(
        [classes_named(index.classes, phrase.text, settings.class_match or "words") for phrase in phrases]
    )
    edges = edge_weights(index, sentences, phrases, entities, classes, settings)

    strongest, summed = adjacency(edges)
    central = closeness(strongest)
    if settings.pagerank == "graph":
        ranks = pagerank_of_matrix(summed)
    else:
        ranks = _wikipedia_pagerank(index, entities)
    tf = np.array([len(phrase.offsets) for phrase in phrases], np.int64)
    if settings.background:
        idf = np.array([settings.background.idf(phrase.stems) for phrase in phrases])
    weights = central + tf + idf * ranks
    if not settings.preset:
        weights = model.weights(weights, idf.clip(0))

    nodes = tuple(
        Node(
            id=node,
            text=phrase.text,
            offsets=phrase.offsets,
            entities=tuple(LinkedEntity(index.title(entity), index.uri(entity)) for entity in linked[node]),
            classes=tuple(index.classes.names[number] for number in classes[node]),
            weight=float(weights[node]),
            closeness=float(central[node]),
            tf=int(tf[node]),
            idf=float(idf[node]),
            pagerank=float(ranks[node]),
        )
        for node, phrase in enumerate(phrases)
    )
    return LabelledGraph(
        described=KeyphraseGraph(nodes, listed(edges)),
        digest=text_digest(document.text),
        stems=tuple(phrase.stems for phrase in phrases),
        entities=entities,
        classes=classes,
        weights=weights,
        wording=Wording.of(document, phrases),
    )


def _wikipedia_pagerank(index: Index, entities: Ragged) -> Array:
    """That of each node's best-known entity, scaled to sum to 1 so as to count beside tf."""
    ranks = np.array([index.pagerank[entities[node]].max(initial=0) for node in range(len(entities))], float)
    ranks /= ranks.sum() or 1.0
    return ranks
