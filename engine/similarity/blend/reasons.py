"""Trace each part of the default measure back to the words of the two texts."""

from collections.abc import Callable, Iterator

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property

from ...relatedness.milne_witten import milne_witten_matrix
from ...relatedness.vectors import main_terms
from ...results.keyphrases import Offsets
from ...results.similarity import Match, Part
from ...text.document import Document
from ...text.pipeline import Pipeline
from .evidence import SHARPNESS
from .profile import Profile, document_links

# A part has many faint ties. Past these few, they are given as one.
MOST_SHOWN, MOST_ENTITIES_SHOWN = 4, 10


class Side:
    """A profile with its text analysed again, since a profile keeps no offsets."""

    def __init__(self, index: Index, profile: Profile) -> None:
        self.index, self.profile = index, profile
        self.document = Document(index, profile.text, Pipeline(index.pipeline))
        self.terms = self.document.terms
        self.word_rows = self.terms.keys.searchsorted(profile.words)

    @cached_property
    def _links(self) -> tuple[Array, Array, Array]:
        links = document_links(self.document, self.profile.linker)
        return links.entities, links.starts, links.ends

    def of_term(self, row: int) -> Offsets:
        tokens, chosen = self.document.tokens, self.terms.of_token == row
        return tuple(zip(tokens.starts[chosen].tolist(), tokens.ends[chosen].tolist(), strict=True))

    def of_entity(self, row: int) -> Offsets:
        entities, starts, ends = self._links
        chosen = entities == self.profile.entities[row]
        return tuple(zip(starts[chosen].tolist(), ends[chosen].tolist(), strict=True))

    def wording(self, offsets: Offsets) -> str:
        return self.profile.text[slice(*offsets[0])] if offsets else ""

    def word_vectors(self) -> Array:
        return self.index.terms.vectors(self.terms.ids[self.word_rows])

    def linked_from(self, page: int) -> Offsets:
        """The heaviest entity that a page links to."""
        linked = np.isin(self.profile.entities, self.index.outlinks[page])
        return self.of_entity(int(np.argmax(linked * self.profile.entity_weights)))

    def typical_of(self, concept: int) -> Offsets:
        return self.of_term(main_terms(self.index, self.terms, np.array([concept], np.uint32))[0])


# What a tie weighs within its part, what it goes through, and where it is in each text.
Tie = tuple[float, str, Offsets, Offsets]
Ties = dict[str, Callable[[Side, Side], Iterator[Tie]]]  # by part


def matches_of(
    index: Index, a: Profile, b: Profile, parts: tuple[Part, ...], ties_of: Ties
) -> tuple[Match, ...]:
    """Share each part's contribution among its ties, in proportion to their evidence."""
    left, right = Side(index, a), Side(index, b)
    matches = []
    for part in parts:
        ties = list(ties_of[part.name](left, right)) if part.contribution > 0 else []
        total = sum(weight for weight, *_ in ties)
        for weight, via, here, there in ties:
            added = part.contribution * weight / total
            matches.append(
                Match(left.wording(here), right.wording(there), via, added, part.name, here, there)
            )
    # What remains of a part after the ties that name words says least, however much it adds.
    named = {match.part for match in matches if match.a}
    return tuple(sorted(matches, key=lambda m: (m.part in named and not m.a, -m.contribution)))


def _words(a: Side, b: Side) -> Iterator[Tie]:
    _, here, there = np.intersect1d(a.profile.words, b.profile.words, return_indices=True)
    shared = np.minimum(a.profile.word_weights[here], b.profile.word_weights[there])
    for weight, x, y in zip(shared.tolist(), a.word_rows[here], b.word_rows[there], strict=True):
        yield weight, "the same word", a.of_term(x), b.of_term(y)


def _entities(a: Side, b: Side) -> Iterator[Tie]:
    related = milne_witten_matrix(a.index, a.profile.entities, b.profile.entities)
    weights = np.zeros_like(related)
    weights[np.arange(len(related)), related.argmax(axis=1)] += a.profile.entity_weights
    weights[related.argmax(axis=0), np.arange(related.shape[1])] += b.profile.entity_weights
    weights *= related**SHARPNESS

    def describe(at: int) -> tuple[str, Offsets, Offsets]:
        x, y = divmod(at, related.shape[1])
        first, second = a.profile.entities[x], b.profile.entities[y]
        other = "" if first == second else f" ~ {a.index.title(second)} ({related[x, y]:.2f})"
        return f"entity {a.index.title(first)}{other}", a.of_entity(x), b.of_entity(y)

    return strongest(weights.ravel(), describe, "more entities", MOST_ENTITIES_SHOWN)


def strongest(
    weights: Array, describe: Callable[[int], tuple[str, Offsets, Offsets]], rest: str, most: int = MOST_SHOWN
) -> Iterator[Tie]:
    """The `most` heaviest ties, described by position, and then the `rest` as one."""
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
    for at in order[:most].tolist():
        yield float(weights[at]), *describe(at)
    if len(others := order[most:]):
        yield float(weights[others].sum()), f"{len(others):,} {rest}", (), ()


def _context(a: Side, b: Side) -> Iterator[Tie]:
    pages, products = a.profile.context.shared(b.profile.context)

    def describe(at: int) -> tuple[str, Offsets, Offsets]:
        page = pages[at]
        return f"both linked from {a.index.title(page)}", a.linked_from(page), b.linked_from(page)

    return strongest(products, describe, "more pages that link to both")


def _concepts(a: Side, b: Side) -> Iterator[Tie]:
    concepts, products = a.profile.concepts.shared(b.profile.concepts)

    def describe(at: int) -> tuple[str, Offsets, Offsets]:
        concept = concepts[at]
        return f"concept {a.index.title(concept)}", a.typical_of(concept), b.typical_of(concept)

    return strongest(products, describe, "more concepts")


def _theme(a: Side, b: Side) -> Iterator[Tie]:
    """The two themes' cosine is a sum over all pairs of words. Each word stands with its nearest."""
    cosines = a.word_vectors() @ b.word_vectors().T
    nearest = cosines.argmax(axis=1)
    weights = a.profile.word_weights * (a.word_vectors() @ b.profile.theme)

    def describe(at: int) -> tuple[str, Offsets, Offsets]:
        return "words of one theme", a.of_term(a.word_rows[at]), b.of_term(b.word_rows[nearest[at]])

    return strongest(weights, describe, "more words of one theme")


TIES: Ties = {
    "words": _words,
    "entities": _entities,
    "context": _context,
    "concepts": _concepts,
    "theme": _theme,
}
