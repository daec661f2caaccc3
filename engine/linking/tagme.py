"""TagMe (Ferragina and Scaiella): the spots near a spot vote for its sense."""

import numpy as np

from kbindex.names.matcher import Matches
from kbindex.util.arrays import Array, spans
from kbindex.util.jit import kernel

from ..relatedness.milne_witten import milne_witten_matrix
from ..text.document import Document
from .links import Links
from .spots import find_spots

WINDOW = 10  # spots on either side; a text of at most twice as many is one window
EPSILON = 0.15
LEAST_SHARED_INLINKS = 2
SPOTS_AT_ONCE = 64  # relatedness is computed for so many at a time, so the cost grows linearly


def tagme_links(document: Document, given: Matches | None) -> Links:
    """A sense for every spot, or for every given match, scored by rho."""
    spots = find_spots(document, given)
    count = len(spots.matches)
    window = WINDOW if count > 2 * WINDOW else count
    chosen, coherence = np.zeros(count, np.int64), np.zeros(count)
    offsets = spots.senses.offsets
    for first in range(0, count, SPOTS_AT_ONCE):
        low, end = max(first - window, 0), min(first + SPOTS_AT_ONCE, count)
        forms = spots.forms[low : end + window]
        bounds, rows = spans(offsets[forms], offsets[forms + 1] - offsets[forms])
        entities, places = np.unique(spots.senses.values[rows], return_inverse=True)
        related = milne_witten_matrix(document.index, entities, entities, LEAST_SHARED_INLINKS)
        senses = (bounds, places, spots.commonness[rows])
        _decide(senses, related, first - low, end - low, window, chosen[low:], coherence[low:])

    position = np.arange(count)
    neighbours = np.minimum(position, window) + np.minimum(position[::-1], window)
    rho = (spots.link_probability + coherence / np.maximum(neighbours, 1)) / 2
    entities = spots.senses.values[offsets[spots.forms] + chosen]
    return Links(spots.matches.starts, spots.matches.ends, entities, rho).take(spots.is_answer)


@kernel
def _decide(
    senses: tuple[Array, ...],
    related: Array,
    first: int,
    end: int,
    window: int,
    chosen: Array,
    coherence: Array,
) -> None:
    """Choose a sense for each spot from `first` up to `end`, as its rank among the spot's senses.

    The relatedness of each choice to the earlier ones in its window is added to the coherence of both.
    """
    bounds, places, commonness = senses
    votes = np.zeros(len(places))
    for spot in range(first, end):
        low, high = max(spot - window, 0), min(spot + window + 1, len(bounds) - 1)
        best = 0.0
        for sense in range(bounds[spot], bounds[spot + 1]):
            for voter in range(bounds[low], bounds[high]):
                if not bounds[spot] <= voter < bounds[spot + 1]:
                    votes[sense] += related[places[sense], places[voter]] * commonness[voter]
            best = max(best, votes[sense])
        sense = bounds[spot]
        while best > 0 and (best - votes[sense]) / best >= EPSILON:
            sense += 1
        chosen[spot] = sense - bounds[spot]
        for other in range(low, spot):
            relatedness = related[places[sense], places[bounds[other] + chosen[other]]]
            coherence[spot] += relatedness
            coherence[other] += relatedness
