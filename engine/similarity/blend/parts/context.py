"""The pages that link to entities of both texts."""

from collections.abc import Iterator

import numpy as np

from kbindex import Index
from kbindex.store.inlink_samples import LARGEST_SAMPLE, page_hashes
from kbindex.util.arrays import Array, Ragged
from kbindex.util.jit import kernel

from ....relatedness.vectors import SparseVector, cosines, strongest_sum
from ....results.keyphrases import Offsets
from ....text.document import Document
from ..part import BlendPart
from ..profile import Profile, ProfiledText
from ..reasons import Reason
from ..ties import close_ties, names_both
from . import entities

MOST_PAGES = 200


class SharedContext(BlendPart[SparseVector]):
    """Keeps the sum of the inlink vectors of a text's entities."""

    name = "context"

    def profile(self, document: Document, earlier: Profile) -> SparseVector:
        index, linked = document.index, entities.PART.of(earlier)
        inlinks = _counted_inlinks(index, linked.ids)
        weights, lengths = _page_weights(inlinks.offsets, inlinks.values, index.outlinks.offsets)
        return strongest_sum(inlinks, linked.weights / lengths, weights, MOST_PAGES)

    def compare(self, index: Index, texts: list[SparseVector], pairs: Array) -> Array:
        return cosines(texts, pairs)

    def explain(self, a: ProfiledText, b: ProfiledText) -> Iterator[Reason]:
        pages, products = self.of(a.profile).shared(self.of(b.profile))

        ends = list(zip(_linked_from(a, pages), _linked_from(b, pages), strict=True))

        def via(at: int) -> str:
            page = pages[at]
            return (
                f"both linked from {a.index.title(page)}"
                if names_both(a, b, page)
                else "linked from the same pages"
            )

        return close_ties(a, b, products, ends, via, "faint ties through pages that link to both")


PART = SharedContext()


def _counted_inlinks(index: Index, linked: Array) -> Ragged:
    """Each entity's inlinks among one page in `index.growth`, sorted. One with none there keeps the next.

    If all pages counted, the strongest `MOST_PAGES` would cover less of a subject the larger the index.
    """
    inlinks = index.first_inlinks(linked, LARGEST_SAMPLE)
    counted = Ragged(
        *_hashed_under(inlinks.offsets, inlinks.values, page_hashes(inlinks.values), 2**32 / index.growth)
    )
    for hub in (index.indegree[linked] > LARGEST_SAMPLE).nonzero()[0].tolist():  # only samples are not sorted
        counted[hub].sort()
    return counted


@kernel
def _hashed_under(offsets: Array, pages: Array, hashes: Array, limit: float) -> tuple[Array, Array]:
    kept, bounds, count = np.empty(len(pages), np.uint32), np.zeros(len(offsets), np.int64), 0
    for row in range(len(offsets) - 1):
        lowest = np.uint32(0xFFFFFFFF)
        for at in range(offsets[row], offsets[row + 1]):
            lowest = min(lowest, hashes[at])
        for at in range(offsets[row], offsets[row + 1]):
            kept[count] = pages[at]
            count += (hashes[at] < limit) | (hashes[at] == lowest)
        bounds[row + 1] = count
    return bounds, kept[:count]


def _linked_from(text: ProfiledText, pages: Array) -> list[Offsets]:
    """For each page, the mentions of the text's heaviest entity that it links to."""
    own = entities.PART.of(text.profile)
    mentions = [text.entity_offsets(entity) for entity in own.ids]
    linked = np.array([np.isin(pages, text.index.inlinks(entity)) for entity in own.ids])
    return [mentions[row] for row in (linked * own.weights[:, None]).argmax(axis=0)]


@kernel
def _page_weights(offsets: Array, pages: Array, outlinks: Array) -> tuple[Array, Array]:
    """Each page's weight, which falls with its number of links, and the length of each entity's vector."""
    weights, lengths = np.empty(len(pages), np.float32), np.empty(len(offsets) - 1)
    for at, page in enumerate(pages):
        weights[at] = np.float32(1) / np.sqrt(np.float32(outlinks[page + 1] - outlinks[page]))
    for row in range(len(lengths)):
        squares = 0.0
        for weight in weights[offsets[row] : offsets[row + 1]]:
            squares += weight * weight
        lengths[row] = np.sqrt(squares + 1e-9)
    return weights, lengths
