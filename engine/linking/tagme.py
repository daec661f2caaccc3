"""TagMe (Ferragina and Scaiella): the spots near a spot vote for its sense."""

from typing import NamedTuple

import numpy as np

from kbindex.names.matcher import Matches
from kbindex.util.arrays import Array, distinct_places, spans
from kbindex.util.jit import kernel, leaf

from ..relatedness.shared_inlinks import shared_among
from ..text.document import Document
from .links import Links
from .spots import find_spots

WINDOW = 10  # spots on either side; a text of at most twice as many is one window
EPSILON = 0.15
LEAST_SHARED_INLINKS = 2
SPOTS_AT_ONCE = 64  # relatedness is computed for so many at a time, so the cost grows linearly

_LOGARITHMS = np.log(np.arange(4096).clip(1))  # of the usual counts, as there are many more pairs


class _Senses(NamedTuple):
    """Those of some spots, end to end."""

    places: Array  # in `_Inlinks.shared`
    commonness: Array
    sizes: Array  # the number of inlinks
    log_sizes: Array
    scales: Array  # the inverse of Milne-Witten's denominator, where this is the smaller of two


class _Inlinks(NamedTuple):
    shared: Array  # below the diagonal
    logarithms: Array
    pages: float  # that link out


def tagme_links(document: Document, given: Matches | None) -> Links:
    """A sense for every spot, or for every given match, scored by rho."""
    index, spots = document.index, find_spots(document, given)
    count, pages = len(spots.matches), index.linking_pages
    window = WINDOW if count > 2 * WINDOW else count
    chosen, coherence = np.zeros(count, np.int64), np.zeros(count)
    offsets = spots.senses.offsets
    for first in range(0, count, SPOTS_AT_ONCE):
        low, end = max(first - window, 0), min(first + SPOTS_AT_ONCE, count)
        forms = spots.forms[low : end + window]
        bounds, rows = spans(offsets[forms], offsets[forms + 1] - offsets[forms])
        entities, places = distinct_places(spots.senses.values[rows])
        order, shared = shared_among(index, entities)
        sizes = index.indegree[entities][places].astype(np.float64)
        senses = _Senses(
            order[places],
            spots.commonness[rows],
            sizes,
            np.log(np.maximum(sizes, 1)),
            1 / np.log(np.maximum(pages / np.maximum(sizes, 1), 1 + 1e-12)),
        )
        inlinks = _Inlinks(shared, _LOGARITHMS, float(pages))
        _decide(bounds, senses, inlinks, first - low, end - low, window, chosen[low:], coherence[low:])

    position = np.arange(count)
    neighbours = np.minimum(position, window) + np.minimum(position[::-1], window)
    rho = (spots.link_probability + coherence / np.maximum(neighbours, 1)) / 2
    entities = spots.senses.values[offsets[spots.forms] + chosen]
    return Links(spots.matches.starts, spots.matches.ends, entities, rho).take(spots.is_answer)


@leaf
def _related(senses: _Senses, inlinks: _Inlinks, a: np.uint32, b: np.uint32) -> float:
    """As `milne_witten_matrix`, which would relate three times as many pairs as meet in a window."""
    here, there = senses.places[a], senses.places[b]
    if here == there:
        return 1.0
    shared = inlinks.shared[max(here, there), min(here, there)]
    logarithm = inlinks.logarithms[shared] if shared < len(inlinks.logarithms) else np.log(shared)
    distance = max(senses.log_sizes[a], senses.log_sizes[b]) - logarithm
    value = 1 - distance * min(senses.scales[a], senses.scales[b])
    # Whole numbers decide what is 0, so that no error of rounding can cast a vote.
    counts = (shared >= LEAST_SHARED_INLINKS) & (
        (shared * inlinks.pages > senses.sizes[a] * senses.sizes[b]) | (shared == inlinks.pages)
    )
    return float(value * counts)


@kernel
def _decide(
    bounds: Array,
    senses: _Senses,
    inlinks: _Inlinks,
    first: int,
    end: int,
    window: int,
    chosen: Array,
    coherence: Array,
) -> None:
    """Choose a sense for each spot from `first` up to `end`, as its rank among the spot's senses.

    The relatedness of each choice to the earlier ones in its window is added to the coherence of both.
    """
    commonness, votes = senses.commonness, np.zeros(len(senses.places))
    for spot in range(first, len(bounds) - 1):
        low = max(spot - window, 0)
        for sense in range(bounds[spot], bounds[spot + 1]):
            own = 0.0
            for voter in range(bounds[low if spot < end else max(low, first)], bounds[min(spot, end)]):
                relatedness = _related(senses, inlinks, np.uint32(sense), np.uint32(voter))
                own += relatedness * commonness[np.uint32(voter)]
                votes[np.uint32(voter)] += relatedness * commonness[sense]
            votes[sense] += own
    for spot in range(first, end):
        low, best = max(spot - window, 0), 0.0
        for sense in range(bounds[spot], bounds[spot + 1]):
            best = max(best, votes[sense])
        sense = bounds[spot]
        while best > 0 and (best - votes[sense]) / best >= EPSILON:
            sense += 1
        chosen[spot] = sense - bounds[spot]
        for other in range(low, spot):
            relatedness = _related(
                senses, inlinks, np.uint32(sense), np.uint32(bounds[other] + chosen[other])
            )
            coherence[spot] += relatedness
            coherence[other] += relatedness
