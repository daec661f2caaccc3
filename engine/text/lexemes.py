"""What spaCy's words and tags mean to us, worked out once for each distinct one."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from kbindex.util.arrays import Array

from .words import Tag

if TYPE_CHECKING:
    from spacy.lexeme import Lexeme

SPACE, STOP, PUNCTUATION, NUMBER = 1, 2, 4, 8
ATTRIBUTES = "IS_SPACE", "IS_STOP", "IS_PUNCT", "LIKE_NUM"  # all that `flags_of` reads of spaCy's

_TAG_NAMES = {  # Penn's, then the universal ones
    Tag.NOUN: "NN NNS NOUN",
    Tag.PROPER_NOUN: "NNP NNPS PROPN",
    Tag.ADJECTIVE: "JJ JJR JJS ADJ",
    Tag.VERB: "VB VBD VBG VBN VBP VBZ MD VERB AUX",
    Tag.ADVERB: "RB RBR RBS ADV",
    Tag.NUMBER: "CD NUM",
    Tag.PUNCTUATION: ". , : `` '' -LRB- -RRB- HYPH NFP PUNCT",
}
_TAGS = {name: tag for tag, names in _TAG_NAMES.items() for name in names.split()}


class HashCache(dict[int, int]):
    """A function from spaCy's hashes to small numbers that is called once for each hash."""

    def __init__(self, function: Callable[[int], int]) -> None:
        self._function = function

    def __missing__(self, key: int) -> int:
        value = self[key] = int(self._function(key))
        return value

    def of(self, keys: Array) -> Array:
        return np.frombuffer(bytearray(map(self.__getitem__, keys.tolist())), np.uint8)


def tag_named(name: str) -> Tag:
    """The part of speech for a Penn or a universal tag."""
    return _TAGS.get(name, Tag.OTHER)


def flags_of(word: "Lexeme") -> int:
    """What spaCy's vocabulary says of a word, as flags."""
    return SPACE * word.is_space | STOP * word.is_stop | PUNCTUATION * word.is_punct | NUMBER * word.like_num


# The tag of a word that no tagger has seen, by its flags.
UNTAGGED = np.array(
    [
        Tag.PUNCTUATION if flags & PUNCTUATION else Tag.NUMBER if flags & NUMBER else Tag.UNKNOWN
        for flags in range(2 * NUMBER)
    ],
    np.uint8,
)
