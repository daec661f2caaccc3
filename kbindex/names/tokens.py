"""Split text into normalised tokens that remember where they stood.

Case, Unicode form and quotes are folded. Dashes and underscores count as spaces, and any other
punctuation is a token of its own, so no name is matched across a comma that it does not contain.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..util.arrays import Array, offsets_of
from ..util.jit import kernel, leaf
from . import characters as ch
from .flags import Shape

# The bits of `Tokens.flags`.
FIRST_UPPER, LATER_UPPER, HAS_LOWER, HAS_LETTER, OPENS_PARAGRAPH = 1, 2, 4, 8, 16
# These are set in a document's tokens only, by its segmentation.
OPENS_UNIT = 32  # no name may run from the token before into this one
OPENS_SENTENCE = 64  # or a list item, cell or heading: a capital here is no evidence
IN_HEADLINE = 128  # the line is in capitals or title case
POSSESSIVE = 256  # the apostrophe and the s
NOT_PROSE = 512  # part of an address: in no name, and no term
INSIDE_WORD = 1024  # no name starts here or ends just before: the .5 of 3.5, the 't of don't
AFTER_DASH = 2048  # only a dash opens this unit, and a title with such a dash may run over it
OPENS_TEXT = 4096  # where several are joined

_LOWER, _INITIAL, _MIXED, _UPPER = map(int, Shape)
_BLANK = ord(" ")
FNV_START, FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)  # FNV-1a, over code points


@dataclass(frozen=True, slots=True)
class Tokens:
    """The tokens of a text, as parallel arrays."""

    starts: Array  # code points into the text as given
    ends: Array
    flags: Array
    hashes: Array  # of the normalised token; the function is part of the index format
    folded: Array  # code points of the normalised text, with a space before and after each token
    positions: Array  # where the space before each token stands in `folded`, then the last space

    def __len__(self) -> int:
        return len(self.starts)

    def normalised(self) -> str:
        return self.folded.tobytes().decode("utf-32-le")

    def between(self, first: int, end: int, origin: int) -> "Tokens":
        """Some consecutive tokens, as those of a text that begins at the offset `origin`."""
        rows, positions = slice(first, end), self.positions[first : end + 1]
        starts, ends, low = self.starts[rows] - origin, self.ends[rows] - origin, positions[0]
        folded = self.folded[low : positions[-1] + 1]
        return Tokens(starts, ends, self.flags[rows], self.hashes[rows], folded, positions - low)


def tokenise(text: str) -> Tokens:
    size = len(text)
    starts, ends, positions = np.empty((3, size + 1), np.int32)
    flags, hashes = np.empty(size, np.uint16), np.empty(size, np.uint64)
    folded = np.empty((ch.LONGEST_FOLD + 1) * size + 1, np.uint32)
    n = _tokenise(ch.code_points(text), ch.TABLE, starts, ends, flags, hashes, folded, positions)
    return Tokens(starts[:n], ends[:n], flags[:n], hashes[:n], folded[: positions[n] + 1], positions[: n + 1])


def tokenise_many(texts: Sequence[str]) -> tuple[Tokens, Array]:
    """The tokens of many texts end to end, and the offsets of each text's tokens among them."""
    return tokenise_joined("\n".join(texts), np.fromiter(map(len, texts), np.int64, len(texts)))


def tokenise_joined(joined: str, lengths: Array) -> tuple[Tokens, Array]:
    """As `tokenise_many`, for texts of these lengths that a newline already joins."""
    tokens, bounds = tokenise(joined), offsets_of(lengths + 1)
    return tokens, np.searchsorted(tokens.starts, bounds.astype(np.int32))


def normalise(name: str) -> str:
    """The form in which a name is stored and looked up."""
    return tokenise(name).normalised().strip(" ")


@kernel
def extend_hash(prefix: np.uint64, token: np.uint64) -> np.uint64:
    """The hash of a run of tokens, from that of all but the last; an empty run has hash 0."""
    mixed = (prefix * np.uint64(0x9E3779B97F4A7C15)) ^ token
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(29))


@leaf
def shape_of(flags: Array, first: int, end: int) -> int:
    """The `Shape` of the tokens from `first` up to `end`."""
    later = 0
    for token in range(first + 1, end):
        later |= flags[token]
    if later & (FIRST_UPPER | LATER_UPPER) or flags[first] & LATER_UPPER:
        return _MIXED if (later | flags[first]) & HAS_LOWER else _UPPER
    return _INITIAL if flags[first] & FIRST_UPPER else _LOWER


@kernel
def shapes_of(flags: Array, firsts: Array, ends: Array) -> Array:
    shapes = np.empty(len(firsts), np.uint8)
    for span in range(len(firsts)):
        shapes[span] = shape_of(flags, firsts[span], ends[span])
    return shapes


@leaf
def _is_suffix(codes: Array, table: Array, at: int) -> bool:
    """Whether the + or # at `at` ends a word, as in C++11 and C#, rather than joins two, as in a+b."""
    if at + 1 == len(codes) or codes[at - 1] == codes[at]:
        return True
    return bool(table[codes[at + 1], 0] & ch.KIND_MASK != ch.WORD)


@leaf
def _tokenise(
    codes: Array,
    table: Array,
    starts: Array,
    ends: Array,
    flags: Array,
    hashes: Array,
    folded: Array,
    positions: Array,
) -> int:
    token, written, newlines, last = -1, 0, 0, ch.SPACE
    bits, digest = 0, FNV_START
    for at in range(len(codes)):
        code = codes[at]
        info = int(np.int64(table[code, 0]))
        kind = info & ch.KIND_MASK
        if kind >= ch.SPACE:
            newlines += kind == ch.NEWLINE
            last = last if kind == ch.IGNORED else ch.SPACE
            continue
        if kind == ch.SUFFIX and not (last in (ch.WORD, ch.SUFFIX) and _is_suffix(codes, table, at)):
            kind = ch.SINGLE
        if (kind == ch.WORD and last == ch.WORD) or kind == ch.SUFFIX:
            bits |= LATER_UPPER if info & ch.IS_UPPER else 0
        elif kind == ch.MARK and last != ch.SPACE:
            kind = last
        else:
            token += 1
            starts[token], positions[token], folded[written] = at, written, _BLANK
            bits = (FIRST_UPPER if info & ch.IS_UPPER else 0) | (OPENS_PARAGRAPH if newlines > 1 else 0)
            written, newlines, digest = written + 1, 0, FNV_START
        bits |= (HAS_LOWER if info & ch.IS_LOWER else 0) | (HAS_LETTER if info & ch.IS_LETTER else 0)
        for column in range(1, 1 + ch.LONGEST_FOLD):
            part = table[code, column]
            if part == 0:
                break
            folded[written] = part
            written, digest = written + 1, (digest ^ np.uint64(part)) * FNV_PRIME
        ends[token], flags[token], hashes[token], last = at + 1, bits, digest, kind
    positions[token + 1], folded[written] = written, _BLANK
    return token + 1
