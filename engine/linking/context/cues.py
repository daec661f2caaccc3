"""Tokens that say something of the name beside them. The words are English; other languages do without."""

import numpy as np

from kbindex.names.tokens import (
    FIRST_UPPER,
    HAS_LETTER,
    HAS_LOWER,
    LATER_UPPER,
    OPENS_PARAGRAPH,
    Tokens,
    tokenise,
)
from kbindex.util.arrays import Array
from kbindex.util.jit import kernel

TITLES = (
    "mr mrs ms miss dr prof professor sir dame lord lady rev sen senator rep gov governor gen president "
    "minister chancellor secretary mayor judge coach captain"
)
SUFFIXES = "inc incorporated corp corporation co company cos ltd limited plc llc lp ag sa nv ab spa gmbh"

BRACKET, STOP, QUOTE, THE, IN, TITLE, SUFFIX, OPENS_SENTENCE = (1 << bit for bit in range(8))

_WORDS = {
    BRACKET: "(",
    STOP: ". ! ? :",
    QUOTE: "\" '",
    THE: "the",
    IN: "in at near",
    TITLE: TITLES,
    SUFFIX: SUFFIXES,
}
_HASHES, _CUES = np.array(
    sorted((word, flag) for flag, words in _WORDS.items() for word in tokenise(words).hashes.tolist()),
    np.uint64,
).T.copy()
_LEAST_SHOUTED_WORDS = 3


def find_cues(tokens: Tokens) -> tuple[Array, bool]:
    """The cues of each token, and whether the text is all in one case."""
    return _cues(tokens.flags, tokens.hashes, _HASHES.searchsorted(tokens.hashes), _HASHES, _CUES)


@kernel
def _cues(flags: Array, hashes: Array, places: Array, known: Array, known_cues: Array) -> tuple[Array, bool]:
    cues, opening, seen, words = np.zeros(len(flags), np.uint8), True, 0, 0
    for token in range(len(flags)):
        if places[token] < len(known) and known[places[token]] == hashes[token]:
            cues[token] = known_cues[places[token]]
        opening |= flags[token] & OPENS_PARAGRAPH > 0
        cues[token] |= OPENS_SENTENCE * opening
        seen, words = seen | flags[token], words + (flags[token] & HAS_LETTER > 0)
        opening &= cues[token] & QUOTE > 0
        if cues[token] & STOP and token > 0:
            is_initial = flags[token - 1] & (FIRST_UPPER | LATER_UPPER | HAS_LOWER) == FIRST_UPPER
            if cues[token - 1] & TITLE and flags[token - 1] & FIRST_UPPER:
                cues[token] |= TITLE  # as in "Mr. Smith"
            else:
                opening = not is_initial
    shouts = not seen & HAS_LOWER and words >= _LEAST_SHOUTED_WORDS
    return cues, shouts or not seen & (FIRST_UPPER | LATER_UPPER)
