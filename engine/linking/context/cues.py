"""Tokens that say something of the name beside them. The words are English; other languages do without."""

import numpy as np

from kbindex.names.tokens import (
    FIRST_UPPER,
    HAS_LETTER,
    HAS_LOWER,
    IN_HEADLINE,
    LATER_UPPER,
    OPENS_SENTENCE,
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

BRACKET, FULL_STOP, THE, IN, TITLE, SUFFIX, VERB_ENDING = (1 << bit for bit in range(7))
# Whether the text has the word elsewhere in lower case, or with a capital that it did not need.
SEEN_IN_LOWER_CASE, SEEN_CAPITALISED = 1 << 7, 1 << 8

_WORDS = {
    BRACKET: "(",
    FULL_STOP: ".",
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


def find_cues(tokens: Tokens, bounds: Array) -> tuple[Array, Array]:
    """The cues of each token, and whether each text, which has the tokens within `bounds`, is in one case."""
    places = np.minimum(_HASHES.searchsorted(tokens.hashes), len(_HASHES) - 1)
    cues = np.where(_HASHES[places] == tokens.hashes, _CUES[places], 0).astype(np.int64)
    return cues, _add_cues(bounds, cues, tokens.flags, tokens.hashes, tokens.folded, tokens.positions)


@kernel
def _add_cues(
    bounds: Array, cues: Array, flags: Array, hashes: Array, folded: Array, positions: Array
) -> Array:
    one_case = np.empty(len(bounds) - 1, np.bool_)
    for text in range(len(one_case)):
        uses, seen, words = {np.uint64(0): 0}, 0, 0
        for token in range(bounds[text], bounds[text + 1]):
            flag, end = flags[token], positions[token + 1]
            seen, words = seen | flag, words + (flag & HAS_LETTER > 0)
            after_title = token > bounds[text] and cues[token - 1] & TITLE and flags[token - 1] & FIRST_UPPER
            if cues[token] & FULL_STOP and after_title:
                cues[token] |= TITLE  # as in "Mr. Smith"
            if end - positions[token] > 4 and folded[end - 2] == ord("e") and folded[end - 1] == ord("d"):
                cues[token] |= VERB_ENDING
            if flag & HAS_LOWER and not flag & (OPENS_SENTENCE | IN_HEADLINE):
                use = SEEN_CAPITALISED if flag & (FIRST_UPPER | LATER_UPPER) else SEEN_IN_LOWER_CASE
                uses[hashes[token]] = uses.get(hashes[token], 0) | use
        for token in range(bounds[text], bounds[text + 1]):
            cues[token] |= uses.get(hashes[token], 0)
        shouts = not seen & HAS_LOWER and words >= _LEAST_SHOUTED_WORDS
        one_case[text] = shouts or not seen & (FIRST_UPPER | LATER_UPPER)
    return one_case
