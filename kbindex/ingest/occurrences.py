"""Count in how many of the knowledge base's own texts each name occurs.

An automaton for each of millions of texts would take hours. Instead, from each token on, this hashes
ever longer runs of tokens until a Bloom filter says that no name begins so. Looking the runs up and
counting them are separate loops, which lets the processor overlap their cache misses.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ..names.flags import Shape
from ..names.tokens import OPENS_PARAGRAPH, extend_hash, shape_of
from ..readers.records import RecordKind
from ..util.arrays import Array
from ..util.jit import leaf
from ..util.threads import in_threads
from .senses import LONGEST_NAME, name_columns
from .stage import BuildState
from .texts import page_texts, text_kind, tokenise_column

_SHAPES = len(Shape)
# A hit is a name in a text. Its flags are a bit for each shape that it has there, and above them a bit for
# each shape in which it counts as linked.
_LINKED_IN_ANY_SHAPE = ((1 << _SHAPES) - 1) << _SHAPES
_LOWER, _INITIAL = int(Shape.LOWER), int(Shape.INITIAL)
_SENSES_CHECKED = 8


@dataclass(frozen=True, slots=True)
class NameOccurrences:
    texts: int
    exact: bool  # the texts are articles, which show their anchors
    frequency: Array  # by name: texts that hold it
    found: Array  # by name and shape: texts that hold it; of abstracts, those whose page has links
    linked: Array  # of these, pages with it as an anchor, or else that are or link to one of its senses


def count_occurrences(state: BuildState) -> NameOccurrences:
    names, exact = _Names(state), text_kind(state) is RecordKind.TEXTS
    senses = state.outputs["senses"].columns().ragged("senses")
    outlinks = state.outputs["links"].columns().ragged("outlinks")
    links = senses.offsets, senses.values, outlinks.offsets, outlinks.values

    def scan(frame: pl.DataFrame) -> tuple[int, Array, Array]:
        anchors = "\n\n" + pl.col("anchors") if exact else pl.lit("")
        fields = frame.select(pl.concat_arr("text", anchors).explode()).to_series()
        offsets, ids, flags = names.hits(fields)
        if not exact:
            pages, is_target = frame["entity"].to_numpy(writable=True), np.zeros(len(outlinks), np.bool_)
            _flag_links(pages, offsets, ids, *links, is_target, flags)
        return frame.height, ids, flags

    texts, counts = 0, np.zeros((state.counts["names"], 1 + 2 * _SHAPES), np.uint32)
    for count, ids, flags in in_threads(scan, page_texts(state)):
        _tally(ids, flags, counts)
        texts += count
    return NameOccurrences(texts, exact, counts[:, 0], counts[:, 1 : 1 + _SHAPES], counts[:, 1 + _SHAPES :])


class _Names:
    def __init__(self, state: BuildState) -> None:
        columns = name_columns(state)
        # Sorted, so that a name's id is its position. The last item ends every search.
        self._hashes = np.append(columns["hashes"], np.uint64(2**64 - 1))
        bits = max(len(self._hashes).bit_length() - 1, 1)
        self._shift = np.uint64(64 - bits)
        tops = np.arange(1 << bits, dtype=np.uint64) << self._shift
        self._directory = self._hashes.searchsorted(tops).astype(np.uint32)  # by a hash's top bits
        # A Bloom filter with one hash function, of the names and of their proper prefixes.
        self._bloom = np.zeros(4 << bits, np.uint8)
        _fill_bloom(columns["tokens"], columns["tokens-offsets"], self._bloom)

    def hits(self, fields: pl.Series) -> tuple[Array, Array, Array]:
        """The offsets of each page's hits, their names and their flags.

        A page has two fields: its text, and its anchors, each of which is a paragraph.
        """
        tokens, bounds = tokenise_column(fields)
        most = LONGEST_NAME * len(tokens)  # only the part in use takes memory
        runs, flags = np.empty(most, np.uint64), np.empty(most, np.uint8)
        offsets = np.zeros(len(fields) // 2 + 1, np.int64)
        slots = np.empty(8 * int(np.diff(bounds[::2]).max()) + 64, np.int32)
        _scan(self._bloom, tokens.hashes, tokens.flags, bounds, slots, offsets, runs, flags)
        runs, flags = runs[: offsets[-1]], flags[: offsets[-1]]
        ids = self._directory.take(runs >> self._shift)
        _search(self._hashes, runs, ids)
        names = np.flatnonzero(self._hashes.take(ids) == runs)  # the Bloom filter lets a few others through
        return names.searchsorted(offsets), ids[names], flags[names]


@leaf
def _bits(bloom: Array, run: np.uint64) -> tuple[int, int, int]:
    """A run's byte, its bit there as a name, and its bit as a prefix."""
    bit = 1 << int(run & np.uint64(3))
    return int(run >> np.uint64(2)) & (len(bloom) - 1), bit, bit << 4


@leaf
def _fill_bloom(hashes: Array, bounds: Array, bloom: Array) -> None:
    for name in range(len(bounds) - 1):
        run = np.uint64(0)
        for token in range(bounds[name], bounds[name + 1]):
            run = extend_hash(run, hashes[token])
            byte, as_name, as_prefix = _bits(bloom, run)
            bloom[byte] |= as_name if token + 1 == bounds[name + 1] else as_prefix


@leaf
def _shape_bits(shape: int, is_anchor: bool) -> int:
    linked = 1 << shape | (shape == _LOWER) << _INITIAL  # a sentence may begin with it
    return 1 << shape | (linked << _SHAPES if is_anchor else 0)


@leaf
def _scan(
    bloom: Array,
    hashes: Array,
    token_flags: Array,
    bounds: Array,
    slots: Array,
    offsets: Array,
    runs: Array,
    flags: Array,
) -> None:
    """Write each page's distinct runs of tokens that pass the Bloom filter."""
    count = 0
    for page in range(len(offsets) - 1):
        first, anchors, end, size = bounds[2 * page], bounds[2 * page + 1], bounds[2 * page + 2], 64
        while size < 4 * (end - first):
            size *= 2
        slots[:size] = -1  # this page's runs, with open addressing
        for start in range(first, end):
            run, is_anchor = np.uint64(0), start >= anchors
            if is_anchor and not token_flags[start] & OPENS_PARAGRAPH:
                continue
            for token in range(start, min(start + LONGEST_NAME, end)):
                run = extend_hash(run, hashes[token])
                is_last = token + 1 == end or token_flags[token + 1] & OPENS_PARAGRAPH != 0
                byte, as_name, as_prefix = _bits(bloom, run)
                if bloom[byte] & as_name and (is_last or not is_anchor) and count - offsets[page] < size - 1:
                    slot = np.int64(run >> np.uint64(32)) & (size - 1)
                    while slots[slot] >= 0 and runs[slots[slot]] != run:
                        slot = (slot + 1) & (size - 1)
                    if slots[slot] < 0:
                        slots[slot], runs[count], flags[count] = count, run, 0
                        count += 1
                    flags[slots[slot]] |= _shape_bits(shape_of(token_flags, start, token + 1), is_anchor)
                if is_last or not bloom[byte] & as_prefix:
                    break
        offsets[page + 1] = count


@leaf
def _search(hashes: Array, runs: Array, ids: Array) -> None:
    """Move each id on to the first hash that is not below its run."""
    for _ in range(3):  # three steps without a branch settle nearly every id
        for hit in range(len(runs)):
            ids[hit] += hashes[ids[hit]] < runs[hit]
    for hit in range(len(runs)):
        while hashes[ids[hit]] < runs[hit]:
            ids[hit] += 1


@leaf
def _flag_links(
    pages: Array,
    offsets: Array,
    ids: Array,
    sense_offsets: Array,
    senses: Array,
    outlink_offsets: Array,
    outlinks: Array,
    is_target: Array,
    flags: Array,
) -> None:
    """A name counts as linked if its page is, or links to, one of its likeliest senses."""
    for row, page in enumerate(pages):
        targets = outlinks[outlink_offsets[page] : outlink_offsets[page + 1]]
        if len(targets) == 0:  # such a page says nothing of what gets linked
            flags[offsets[row] : offsets[row + 1]] = 0
            continue
        for target in targets:
            is_target[target] = True
        for hit in range(offsets[row], offsets[row + 1]):
            start, linked = sense_offsets[ids[hit]], False
            for sense in senses[start : min(start + _SENSES_CHECKED, sense_offsets[ids[hit] + 1])]:
                linked |= is_target[sense] | (sense == page)
            flags[hit] |= linked * _LINKED_IN_ANY_SHAPE
        for target in targets:
            is_target[target] = False


@leaf
def _tally(ids: Array, flags: Array, counts: Array) -> None:
    for hit, name in enumerate(ids):
        counts[name, 0] += 1
        for shape in range(_SHAPES):
            found = flags[hit] >> shape & 1
            counts[name, 1 + shape] += found
            counts[name, 1 + _SHAPES + shape] += found & flags[hit] >> (_SHAPES + shape)
