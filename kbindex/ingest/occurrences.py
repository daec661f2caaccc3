"""Count in how many of the knowledge base's own texts each name occurs.

An automaton for each of millions of texts would take hours. Names are known by their hashes, so
this walks each text with a growing hash and stops where no name goes on.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from ..arrays import Array
from ..jit import leaf
from ..names.flags import Shape
from ..names.tokens import OPENS_PARAGRAPH, extend_hash, shape_of, tokenise_many
from ..readers.records import Kind
from ..threads import in_threads
from .senses import LONGEST_NAME, name_columns
from .stage import Job
from .texts import page_texts, text_kind

_SHAPES = len(Shape)
# A hit is a name in a text: the name's id, above a flag for pages that show what they link, above a bit
# for each shape in which it counts as linked, above a bit for each shape it has there.
_SHOWS_LINKS, _NAME_SHIFT = 1 << 2 * _SHAPES, 2 * _SHAPES + 1
_LINKED_IN_ANY_SHAPE = ((1 << _SHAPES) - 1) << _SHAPES
_LOWER, _INITIAL = int(Shape.LOWER), int(Shape.INITIAL)
_SENSES_CHECKED = 8


@dataclass(frozen=True, slots=True)
class Occurrences:
    texts: int
    exact: bool  # the texts are articles, which show their anchors
    frequency: Array  # by name: texts that hold it
    found: Array  # by name and shape: texts that hold it; of abstracts, those whose page has links
    linked: Array  # of these, pages with it as an anchor, or else that are or link to one of its senses


class _Names(NamedTuple):
    hashes: Array  # sorted, so that a name's id is its position
    directory: Array  # where the hashes with the same top bits begin
    shift: np.uint64
    sieve: Array  # by hash, a bit for each name and in the same byte one for each proper prefix of a name
    sense_offsets: Array
    senses: Array
    outlink_offsets: Array
    outlinks: Array


def count_occurrences(job: Job) -> Occurrences:
    names = _names(job)
    size, exact = len(names.hashes), text_kind(job) is Kind.TEXTS
    frequency, found, linked = np.zeros(size, np.uint32), *np.zeros((2, size, _SHAPES), np.uint32)

    def scan(frame: pl.DataFrame) -> tuple[int, Array]:
        stretches = [""] * (2 * frame.height)
        stretches[::2] = frame["text"].to_list()
        if exact:
            stretches[1::2] = ("\n\n" + frame["anchors"]).to_list()
        tokens, bounds = tokenise_many(stretches)
        entities = frame["entity"].to_numpy(writable=True)
        hits = np.empty(LONGEST_NAME * len(tokens), np.int64)  # only the part in use takes memory
        slots = np.empty(8 * int(np.diff(bounds[::2]).max()) + 64, np.int32)
        count = _scan(names, tokens.hashes, tokens.traits, bounds, entities, exact, slots, hits)
        return frame.height, hits[:count]

    texts = 0
    for count, hits in in_threads(scan, page_texts(job)):
        _tally(hits, frequency, found, linked)
        texts += count
    return Occurrences(texts, exact, frequency, found, linked)


def _names(job: Job) -> _Names:
    columns = name_columns(job)
    hashes = columns["hashes"].copy()  # read at random, which huge pages speed up and mapped files lack
    bits = max(len(hashes).bit_length() - 1, 1)
    shift = np.uint64(64 - bits)
    directory = np.append(
        np.searchsorted(hashes, np.arange(1 << bits, dtype=np.uint64) << shift), len(hashes)
    )
    sieve = np.zeros(4 << bits, np.uint8)
    _fill_sieve(columns["tokens"], columns["tokens-offsets"], sieve)
    senses = job.outputs["senses"].columns().ragged("senses")
    outlinks = job.outputs["links"].columns().ragged("outlinks")
    links = (senses.offsets.astype(np.uint32), senses.values.copy(), outlinks.offsets, outlinks.values)
    return _Names(hashes, directory.astype(np.uint32), shift, sieve, *links)


@leaf
def _bits(sieve: Array, run: np.uint64) -> tuple[int, int, int]:
    """A run's byte, its bit there as a name, and its bit as a prefix."""
    bit = 1 << int(run & np.uint64(3))
    return int(run >> np.uint64(2)) & (len(sieve) - 1), bit, bit << 4


@leaf
def _fill_sieve(hashes: Array, bounds: Array, sieve: Array) -> None:
    for name in range(len(bounds) - 1):
        run = np.uint64(0)
        for token in range(bounds[name], bounds[name + 1]):
            run = extend_hash(run, hashes[token])
            byte, as_name, as_prefix = _bits(sieve, run)
            sieve[byte] |= as_name if token + 1 == bounds[name + 1] else as_prefix


@leaf
def _name_of(names: _Names, run: np.uint64) -> int:
    bucket = int(run >> names.shift)
    for name in range(int(names.directory[bucket]), int(names.directory[bucket + 1])):
        if names.hashes[name] == run:
            return np.int64(name).item()
    return -1


@leaf
def _link_flags(names: _Names, name: int, page: int) -> int:
    first, end = names.outlink_offsets[page], names.outlink_offsets[page + 1]
    if first == end:
        return 0
    start = names.sense_offsets[name]
    for row in range(start, min(start + _SENSES_CHECKED, names.sense_offsets[name + 1])):
        sense, low, high = names.senses[row], first, end - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if names.outlinks[middle] < sense else (low, middle)
        if sense == page or names.outlinks[low] == sense:
            return _SHOWS_LINKS | _LINKED_IN_ANY_SHAPE
    return _SHOWS_LINKS


@leaf
def _shape_bits(shape: int, is_anchor: bool) -> int:
    linked = 1 << shape | (shape == _LOWER) << _INITIAL  # a sentence may begin with it
    return 1 << shape | (linked << _SHAPES if is_anchor else 0)


@leaf
def _scan(
    names: _Names,
    hashes: Array,
    traits: Array,
    bounds: Array,
    pages: Array,
    exact: bool,
    slots: Array,
    hits: Array,
) -> int:
    """Write the hits of each page, and return how many there are.

    A page has two stretches of tokens: its text, and its anchors, each of which is a paragraph.
    """
    count = 0
    for text in range(len(pages)):
        first, anchors, end, before = bounds[2 * text], bounds[2 * text + 1], bounds[2 * text + 2], count
        size = 64
        while size < 4 * (end - first):
            size *= 2
        slots[:size] = -1  # this text's hits by name, with open addressing
        for start in range(first, end):
            run, is_anchor = np.uint64(0), start >= anchors
            if is_anchor and not traits[start] & OPENS_PARAGRAPH:
                continue
            for token in range(start, min(start + LONGEST_NAME, end)):
                run = extend_hash(run, hashes[token])
                is_last = token + 1 == end or traits[token + 1] & OPENS_PARAGRAPH != 0
                byte, as_name, as_prefix = _bits(names.sieve, run)
                name = _name_of(names, run) if names.sieve[byte] & as_name else -1
                if name >= 0 and (is_last or not is_anchor) and count - before < size - 1:
                    slot = name & (size - 1)
                    while slots[slot] >= 0 and hits[slots[slot]] >> _NAME_SHIFT != name:
                        slot = (slot + 1) & (size - 1)
                    if slots[slot] < 0:
                        slots[slot], hits[count] = count, name << _NAME_SHIFT
                        count += 1
                    hits[slots[slot]] |= _shape_bits(shape_of(traits, start, token + 1), is_anchor)
                if is_last or not names.sieve[byte] & as_prefix:
                    break
        for hit in range(before, count):
            hits[hit] |= _SHOWS_LINKS if exact else _link_flags(names, hits[hit] >> _NAME_SHIFT, pages[text])
    return count


@leaf
def _tally(hits: Array, frequency: Array, found: Array, linked: Array) -> None:
    for hit in hits:
        name = hit >> _NAME_SHIFT
        frequency[name] += 1
        for shape in range(_SHAPES):
            if hit >> shape & 1 and hit & _SHOWS_LINKS:
                found[name, shape] += 1
                linked[name, shape] += hit >> (_SHAPES + shape) & 1
