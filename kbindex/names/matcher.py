"""Find every known name in a text with an Aho-Corasick automaton compiled for that text."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import ahocorasick
import numpy as np

from ..util.arrays import Array
from .tokens import OPENS_PARAGRAPH, Tokens, shapes_of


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


def find_names(tokens: Tokens, candidates: Iterable[tuple[str, int]]) -> Matches:
    """Match normalised names, each given with its id, on token boundaries and within paragraphs."""
    text = tokens.normalised()
    in_text = set(text.split(" ")).issuperset
    automaton = ahocorasick.Automaton()
    for name, name_id in candidates:
        words = name.split(" ")
        if in_text(words):
            automaton.add_word(f" {name} ", name_id << 8 | len(words))
    automaton.make_automaton()
    hits = automaton.iter(text) if len(automaton) else ()
    last_space, value = np.fromiter(chain.from_iterable(hits), np.int64).reshape(-1, 2).T

    ends = np.searchsorted(tokens.positions, last_space)
    firsts = ends - (value & 0xFF)
    paragraph = np.cumsum(tokens.flags & OPENS_PARAGRAPH)
    order = np.lexsort((-ends, firsts))
    order = order[(paragraph[firsts] == paragraph[ends - 1])[order]]
    firsts, ends = firsts[order], ends[order]
    shapes = shapes_of(tokens.flags, firsts, ends)
    return Matches(value[order] >> 8, tokens.starts[firsts], tokens.ends[ends - 1], ends - firsts, shapes)
