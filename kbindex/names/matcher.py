"""Find every known name in a text with an Aho-Corasick automaton compiled for that text."""

from dataclasses import dataclass
from itertools import chain

import ahocorasick
import numpy as np

from ..util.arrays import Array
from ..util.jit import kernel
from .keys import token_and_pair_keys
from .tokens import FNV_PRIME, FNV_START, OPENS_PARAGRAPH, Tokens, extend_hash, shapes_of

_BLANK, _TAB = ord(" "), ord("\t")
_SLOTS_PER_KEY, _MOST_SLOTS = 16, 1 << 23


@dataclass(frozen=True, slots=True)
class Matches:
    """Occurrences of names, nested and overlapping ones too, ordered by start and then longest first."""

    names: Array  # name ids
    starts: Array  # code points into the text as given
    ends: Array
    lengths: Array  # in name tokens
    shapes: Array  # the `Shape` of each occurrence

    def __len__(self) -> int:
        return len(self.names)

    def take(self, rows: Array | slice) -> "Matches":
        return Matches(
            self.names[rows], self.starts[rows], self.ends[rows], self.lengths[rows], self.shapes[rows]
        )


def find_names(tokens: Tokens, candidates: str) -> Matches:
    """Match names on token boundaries and within paragraphs.

    `candidates` has each normalised name and then its id, with a tab after both, as an index stores them.
    """
    codes = np.frombuffer(candidates.encode("utf-32-le"), np.uint32)
    spelt, values = _likely(codes, token_and_pair_keys(tokens.hashes).ravel())
    automaton = ahocorasick.Automaton()
    for name, value in zip(spelt.tobytes().decode("utf-32-le").split("\t"), values.tolist(), strict=False):
        automaton.add_word(name, value)
    automaton.make_automaton()
    hits = automaton.iter(tokens.normalised()) if len(automaton) else ()
    last_space, value = np.fromiter(chain.from_iterable(hits), np.int64).reshape(-1, 2).T

    ends = np.searchsorted(tokens.positions, last_space)
    firsts = ends - (value & 0xFF)
    paragraph = np.cumsum(tokens.flags & OPENS_PARAGRAPH)
    order = np.lexsort((-ends, firsts))
    order = order[(paragraph[firsts] == paragraph[ends - 1])[order]]
    firsts, ends = firsts[order], ends[order]
    shapes = shapes_of(tokens.flags, firsts, ends)
    return Matches(value[order] >> 8, tokens.starts[firsts], tokens.ends[ends - 1], ends - firsts, shapes)


@kernel
def _likely(candidates: Array, keys: Array) -> tuple[Array, Array]:
    """Drop most names with a word or a pair of words that the text lacks. The automaton decides on the rest.

    Gives those between spaces and with a tab after each, and their ids packed with their numbers of words.
    """
    size = 64
    while size < min(_SLOTS_PER_KEY * len(keys), _MOST_SLOTS):
        size *= 2
    in_text, mask = np.zeros(size, np.bool_), np.uint64(size - 1)
    for key in keys:
        in_text[key & mask] = True
    spelt, values = np.empty(len(candidates), np.uint32), np.empty(len(candidates) // 4 + 1, np.int64)
    at = written = count = 0
    while at < len(candidates):
        start, words, name, likely, last = at, 0, 0, True, np.uint64(0)
        while not words or candidates[at - 1] == _BLANK:
            word = FNV_START
            while candidates[at] != _BLANK and candidates[at] != _TAB:
                word, at = (word ^ np.uint64(candidates[at])) * FNV_PRIME, at + 1
            likely = likely and in_text[extend_hash(last, word) & mask]
            last, words, at = extend_hash(np.uint64(0), word), words + 1, at + 1
        end = at - 1
        while candidates[at] != _TAB:
            name, at = 10 * name + candidates[at] - ord("0"), at + 1
        at += 1
        if likely:
            spelt[written] = _BLANK
            for code in candidates[start:end]:
                written += 1
                spelt[written] = code
            spelt[written + 1], spelt[written + 2], values[count] = _BLANK, _TAB, name << 8 | words
            written, count = written + 3, count + 1
    return spelt[:written], values[:count]
