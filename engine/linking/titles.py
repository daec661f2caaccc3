"""What a name means by titles, redirects and disambiguation pages alone, given how it is written."""

from dataclasses import dataclass

import numpy as np

from kbindex import Index
from kbindex.names.flags import Origin, Shape
from kbindex.names.matcher import Matches
from kbindex.store.lexicon import Senses
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

_SHAPES = len(Shape)
_TITLED, _LISTED = int(Origin.TITLE | Origin.REDIRECT), int(Origin.DISAMBIGUATION)
_LOWER, _INITIAL, _UPPER = int(Shape.LOWER), int(Shape.INITIAL), int(Shape.UPPER)
_PLAIN = 1 << _LOWER | 1 << _INITIAL  # Wikipedia capitalises the first letter of every title


@dataclass(frozen=True, slots=True)
class Forms:
    """The distinct pairs of a name and a `Shape` among some matches."""

    of_match: Array
    senses: Senses
    titled: Array  # the row in `senses` of the entity that a title or redirect identifies, or -1
    known: Array  # whether it is a title, a redirect or the name of a disambiguation page
    spelt: Array  # whether that page has the same use of capitals


def forms_of(index: Index, matches: Matches) -> Forms:
    """Look up each form once, however often it occurs."""
    keys, of_match = np.unique(matches.names * _SHAPES + matches.shapes, return_inverse=True)
    senses = index.names.senses_as_written(keys // _SHAPES, keys % _SHAPES)
    titled, ranks = _best_pages(senses.offsets, senses.origins, senses.spellings, keys % _SHAPES)
    return Forms(of_match, senses, titled, ranks > 0, ranks > 2)


@kernel
def _best_pages(offsets: Array, origins: Array, spellings: Array, shapes: Array) -> tuple[Array, Array]:
    """A page spelt as in the text beats any other; then a title beats a disambiguation page."""
    titled, ranks = np.full(len(shapes), -1, np.int64), np.zeros(len(shapes), np.int64)
    for form in range(len(shapes)):
        shape = shapes[form]
        wanted = _PLAIN if shape <= _INITIAL else 1 << shape
        for row in range(offsets[form], offsets[form + 1]):
            if shape == _LOWER and spellings[row] == 1 << _UPPER:  # "sat" is not SAT
                continue
            rank = 2 if origins[row] & _TITLED else 1 if origins[row] & _LISTED else 0
            if rank and spellings[row] & wanted:
                rank += 2
            if rank > ranks[form]:
                titled[form], ranks[form] = row if origins[row] & _TITLED else -1, rank
    return titled, ranks
