"""The candidate subjects of a text, and what the text and the index say for each."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from kbindex import Index
from kbindex.store.sentence_encoder import Encoder
from kbindex.util.arrays import Array, quantised, run_starts, unit_rows
from kbindex.util.locks import cached_property

from ..relatedness.caching import cached_on_owner
from .analysis import TextAnalysis
from .labels import LabelMatches, Labels
from .vectors import Vectors, highest

Features = dict[str, Array]

_MOST_MATCHED, _MOST_LINKED, _NEAREST_LABELS = 300, 60, 30
_BEST = 15  # labels most like the text, with which each candidate is compared
_SECTIONS = 20  # equal parts of a text, for the spread of a subject
_OPENING = 300  # characters, about a title and its first sentence
_TITLES_REMEMBERED = 1 << 16


class Candidates:
    """Proposes and describes the subjects of one index."""

    def __init__(self, index: Index) -> None:
        self.index, self.labels = index, Labels(index)
        concepts = self.labels.concepts
        degrees = np.log1p(index.columns["indegree"][concepts.start : concepts.stop])
        self._usual_degree = float(degrees.mean()) if len(degrees) else 0.0
        self.assignable = np.array(index.assignable)
        self.assignable[[e for name, e in index.overlay.blocked if not name and e is not None]] = False

    def is_concept(self, entities: Array) -> Array:
        concepts = self.labels.concepts
        return (entities >= concepts.start) & (entities < concepts.stop)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self.index.columns["vectors-of-concepts"].reshape(len(self.labels.concepts), -1))

    @cached_property
    def _centre(self) -> Array:
        """The mean label. One that is near it is general, and so is somewhat near to every text."""
        centre: Array = unit_rows(self._vectors.rows.sum(axis=0, dtype=np.float32))
        return centre

    def nearest(self, vectors: Array) -> list[Array]:
        """For each of some texts' vectors, the concepts whose labels are most like it."""
        concepts = self.labels.concepts
        if not concepts:
            return [np.zeros(0, np.int64)] * len(vectors)
        cosines = self._vectors.cosines(vectors)
        cosines *= self.assignable[concepts.start : concepts.stop]
        return [highest(row, _NEAREST_LABELS) + concepts.start for row in cosines]

    def describe(self, analysis: TextAnalysis, proposed: Sequence[Array]) -> tuple[Array, Features]:
        """The entities that a text names most, with those `proposed`, sorted; and their features."""
        named, of_named = _counted(analysis.occurrences, analysis.characters)
        weights = (of_named["count"] + of_named["opening"]) * self.assignable[named]
        is_concept = self.is_concept(named)
        chosen = [
            named[highest(weights * kind, most)]
            for kind, most in ((is_concept, _MOST_MATCHED), (~is_concept, _MOST_LINKED))
            if kind.any()
        ]
        entities = np.unique(np.concatenate([named[:0], *chosen, *proposed]))
        entities = entities[self.assignable[entities]]
        table = np.zeros((len(of_named), len(named) + 1))
        table[:, :-1] = list(of_named.values())
        features = dict(zip(of_named, table[:, places(named, entities)], strict=True))
        features["length"] = np.full(len(entities), np.log1p(analysis.characters))
        features |= self._in_the_graph(entities, features["relative count"])
        features |= self._words(analysis, entities)
        features["theme"] = np.zeros(len(entities))
        if analysis.theme is not None:
            features["theme"] = (self.index.terms.of_entity(entities) * analysis.theme).sum(axis=1)
        if len(analysis.vectors) and self.index.encoder:
            features |= self._meaning(self.index.encoder, analysis, entities)
            features["likeness if named"] = features["likeness"] * features["named"]
        return entities, features

    def _in_the_graph(self, entities: Array, strength: Array) -> Features:
        """How much the text names of what each candidate links with: its broader, narrower and related."""
        count = len(entities)
        links = self.index.outlinks.take(entities[entities < len(self.index.titles)])
        sources, targets = links.rows(), places(entities, links.values)
        sources, targets = sources[targets < count], targets[targets < count]
        related = sums(sources, strength[targets], count) + sums(targets, strength[sources], count)
        degrees = np.log1p(self.index.indegree[entities])
        # A count of inlinks grows with the dumps.
        rarity = degrees / np.log(self.index.linking_pages + 2)
        return {
            "related": np.log1p(related),
            "related share": related / (1 + related.max(initial=0)),
            "degree": np.where(self.is_concept(entities), degrees - self._usual_degree, 10 * rarity),
        }

    def _words(self, analysis: TextAnalysis, entities: Array) -> Features:
        """How often the words of a concept's label occur, together or apart."""
        rows = self.is_concept(entities).nonzero()[0]
        concepts = entities[rows] - self.labels.concepts.start
        words = self.labels.words.take(concepts)
        counts = np.log1p(np.append(analysis.counts, 0)[places(analysis.stems, words.values)])
        owners, sizes = rows[words.rows()], np.ones(len(entities))
        sizes[rows] = np.maximum(words.lengths(), 1)
        present = sums(owners, counts > 0, len(entities)) / sizes
        mean = sums(owners, counts, len(entities)) / sizes
        return {
            "label words": np.log(sizes),
            "word length": np.log1p(sums(rows, self.labels.letters[concepts], len(entities)) / sizes),
            "shared words": sums(rows, self.labels.sharing[concepts], len(entities)) / sizes,
            "words present": present,
            "all words present": present == 1,
            "word counts": mean / max(mean.max(initial=0), 1),
        }

    def label_vectors(self, encoder: Encoder, entities: Array) -> Array:
        """A unit row for each entity."""
        is_concept = self.is_concept(entities)
        vectors = np.zeros((len(entities), encoder.dimensions), np.float32)
        for row in (~is_concept).nonzero()[0].tolist():
            vectors[row] = _title_vectors(encoder)(self.index.title(entities[row]))
        if is_concept.any():
            vectors[is_concept] = self._vectors.rows[entities[is_concept] - self.labels.concepts.start]
        return unit_rows(vectors)

    def _meaning(self, encoder: Encoder, analysis: TextAnalysis, entities: Array) -> Features:
        is_concept, vectors = self.is_concept(entities), self.label_vectors(encoder, entities)
        generality = np.zeros(len(entities))
        if is_concept.any():
            generality = encoder.likeness(vectors @ self._centre) * is_concept
        whole, opening = encoder.likeness(unit_rows(analysis.vectors.astype(np.float32)) @ vectors.T)
        ranks = np.argsort(np.argsort(-whole, kind="stable"))
        best = (ranks < _BEST).nonzero()[0]
        to_best = encoder.likeness(vectors @ vectors[best].T)
        return {
            "likeness": whole,
            "likeness of opening": opening,
            "likeness below best": whole.max(initial=0) - whole,
            "rank by likeness": np.log1p(ranks),
            "likeness to the best": (to_best * (ranks[best] != ranks[:, None])).sum(axis=1) / _BEST,
            "likeness to a better": (to_best * (ranks[best] < ranks[:, None])).max(axis=1, initial=0),
            "generality": generality,
        }


@cached_on_owner
def _title_vectors(encoder: Encoder) -> Callable[[str], Array]:
    @lru_cache(_TITLES_REMEMBERED)
    def vector_of(title: str) -> Array:
        vector: Array = quantised(encoder.encode([title.replace("_", " ")]))[0]
        return vector

    return vector_of


def _counted(found: LabelMatches, characters: int) -> tuple[Array, Features]:
    """The distinct entities, and the features that are 0 for any other."""
    found = found.take(np.argsort(found.entities, kind="stable"))
    opens = run_starts(found.entities)
    owners, firsts = np.cumsum(opens) - 1, opens.nonzero()[0]

    def total(values: Array) -> Array:
        return sums(owners, values, len(firsts))

    times, first = total(np.ones(len(owners))), found.starts[firsts]
    count = np.log1p(total(found.certainty * np.where(found.nested, 0.5, 1)))
    sections = found.starts.astype(np.int64) * _SECTIONS // max(characters, _SECTIONS * _OPENING)
    return found.entities[firsts], {
        "named": np.ones(len(firsts)),
        "count": count,
        "relative count": count / max(count.max(initial=0), np.log(2)),
        "rank by count": 1 / np.sqrt(1 + np.sort(-count).searchsorted(-count - 1e-9)),
        "faithful count": np.log1p(total(found.faithful * ~found.nested)),
        "early count": np.log1p(total(found.certainty / (1 + found.starts / (5 * _OPENING)))),
        "opening": 1 / (1 + first / _OPENING),
        "first place": 1 - np.log1p(first) / np.log(characters + 2),
        "spread": total(opens | run_starts(sections)) / _SECTIONS,
        "words": np.log(np.maximum(total(found.words) / times, 1)),
        "certainty": total(found.certainty) / times,
        "preferred": total(found.preferred) / times,
        "faithful": total(found.faithful) / times,
        "nested": total(found.nested) / times,
    }


def sums(owners: Array, values: Array, count: int) -> Array:
    return np.bincount(owners, values, count).astype(np.float64, copy=False)


def places(ordered: Array, values: Array) -> Array:
    """Where each value stands in a sorted array, or its length: `positions`, but quicker for short ones."""
    if not len(ordered):
        return np.zeros(len(values), np.int64)
    found = ordered.searchsorted(values)
    return np.where(ordered.take(found, mode="clip") == values, found, len(ordered))
