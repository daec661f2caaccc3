"""Search indexes a word with accents under two terms: its own, and that of its spelling without them.

Stemmers need the accents to find an ending, so neither term can stand in for the other.
"""

import re
import unicodedata

import numpy as np

from kbindex import Index
from kbindex.names.terms import NO_TERM, Terms
from kbindex.names.tokens import Tokens, tokenise_many
from kbindex.util.arrays import Array

from ...text.terms import token_keys

# The accents of Latin, Greek and Cyrillic letters. The marks of other scripts are part of the spelling.
_ACCENTS = re.compile("[\u0300-\u036f]+")
_UNDIVIDED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "œ": "oe", "æ": "ae"})


def unaccented(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(_UNDIVIDED)


def plain_keys(index: Index, tokens: Tokens, terms: Terms) -> Array:
    """For each token, the key of its term without accents where that is another, or else `NO_TERM`."""
    keys, written = np.zeros(len(tokens), np.uint64), tokens.normalised()
    if written.isascii():
        return keys
    words = written.split(" ")[1:-1]
    plain = {
        at: bare
        for at in np.flatnonzero(terms.of_token >= 0).tolist()
        if not (word := words[at]).isascii() and (bare := unaccented(word)) and bare != word
    }
    if plain:
        bare_tokens, offsets = tokenise_many(list(plain.values()))
        whole = np.diff(offsets) == 1
        found = token_keys(index.terms.of_tokens(bare_tokens))
        keys[np.array(list(plain))[whole]] = found[offsets[:-1][whole]]
        keys[keys == token_keys(terms)] = NO_TERM
    return keys
