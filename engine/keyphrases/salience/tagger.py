"""A small English tagger that learnt from `en_core_web_sm`, so that default keyphrases need not load spaCy.

It is a linear model over hashed features. The first pass sees only the words, and the second corrects
it with the neighbours' tags. Scores are integers, and no feature looks beyond its sentence.
The weights hold no text, and are under kbindex's MIT licence, which is also the teacher's.
"""

import re
import struct
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array, run_starts

from ...text.joined import GAP, JoinedTexts
from ...text.reading import Reading, words_of
from ...text.segmentation import Segmentation
from ...text.words import Tag, Words, within
from .tokeniser import split_words

WEIGHTS = Path(__file__).with_name("tagger.npz")  # made by tools/fit/tagger.py
TEACHER = "en_core_web_sm"
TAGS = int(Tag.UNKNOWN)  # all that come before it

# A word's `kind` is itself if it is a stop word or a mark, and else its case and ending.
_OF_WORDS = "word", "kind", "shape", "prefix", "end1", "end2", "end3", "end4", "end5", "stop", "tag"
_ATTRIBUTES = *_OF_WORDS, "headline"
_STOP, _TAG, _HEADLINE = map(_ATTRIBUTES.index, ("stop", "tag", "headline"))
# A feature joins attributes of the word itself, or of the word so many places on.
_BY_WORDS = (
    "word word,shape,headline shape,headline prefix end1,shape end2,shape,headline end3 end4 end5 "
    "word-1 word+1 end3-1 end3+1 kind-2 kind+2 shape-1,shape,shape+1 "
    "kind-1,kind kind,kind+1 kind-1,kind+1 kind-2,kind-1 kind+1,kind+2"
)
_BY_TAGS = (
    "word,tag-1 word,tag+1 tag-1,tag,tag+1 tag-2,tag-1,tag tag,tag+1,tag+2 kind,tag-1,tag+1 "
    "kind-1,tag-2,tag kind+1,tag,tag+2 kind-1,tag,tag+1 kind+1,tag-1,tag kind,tag-2,tag-1 "
    "end1,tag,headline"
)
PASSES = (17, _BY_WORDS), (16, _BY_TAGS)  # the bits of each one's hashes, and its features
REACH = 2  # words on either side

_BLOCK = 4096  # words at a time, which bounds memory and suits the processor's cache
_LONGEST_WORD = 40  # only so much of a word's end is read
_MIXER = np.uint32(0x9E3779B1)
_SHAPES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "X" * 26 + "x" * 26 + "d" * 10
)
_DETERMINERS = "The", "A", "An", "This", "That"  # as they open a sentence
_REPEATS = re.compile(r"(.)\1\1+")
_PACK = struct.Struct(f"={len(_OF_WORDS)}I").pack


def stands_in_for(index: Index) -> bool:
    """Whether the index's pipeline is the one that this tagger learnt from."""
    return index.manifest.pipeline.partition("-")[0] == TEACHER


def tag_texts(batch: JoinedTexts) -> Words:
    """The words of all the texts, with offsets into `batch.text`."""
    sheet = Sheet.of(batch)
    tags = predict(sheet.attributes, _weights())[sheet.rows]
    _find_final_verbs(sheet, tags)
    stop = sheet.attributes[_STOP, sheet.rows] > 0
    return words_of(sheet.segmentation, (sheet.starts, sheet.ends, tags, stop), True, "en")


@dataclass(frozen=True, slots=True)
class Sheet:
    """The tokens of some texts, laid out with `REACH` blanks round each sentence."""

    segmentation: Segmentation
    starts: Array
    ends: Array
    rows: Array  # where each token stands among the blanks
    attributes: Array  # hashes: a line for each attribute, with zeros for a blank

    @classmethod
    def of(cls, batch: JoinedTexts) -> "Sheet":
        tokens: list[str] = []
        bounds = []
        for segmentation, origin in zip(batch.segmentations, batch.origins, strict=False):
            reading = Reading(segmentation)
            found, starts, ends = split_words(reading.text)
            tokens += found
            bounds.append(np.add(reading.offsets(starts, ends), origin))
        (starts, ends), whole = np.concatenate(bounds, axis=1), _joined(batch)
        sentences = run_starts(np.asarray(np.searchsorted(whole.sentences, starts, "right"))).cumsum()
        rows = np.arange(len(tokens)) + REACH * sentences
        attributes = np.zeros((len(_ATTRIBUTES), rows.max(initial=0) + REACH + 1), np.uint32)
        described = np.frombuffer(b"".join(map(_describe, tokens)), np.uint32)
        attributes[:_HEADLINE, rows] = described.reshape(-1, len(_OF_WORDS)).T
        attributes[_HEADLINE, rows] = within(starts, whole.headlines)
        return cls(whole, starts, ends, rows, attributes)


def _find_final_verbs(sheet: Sheet, tags: Array) -> None:
    """A sentence that seems to be one noun phrase needs a verb, which its last word is if that can be one."""
    text, is_modifier = sheet.segmentation.text, tags <= Tag.ADJECTIVE
    ends = (tags[:-2] <= Tag.PROPER_NOUN) & (tags[1:-1] == Tag.NOUN) & (tags[2:] == Tag.PUNCTUATION)
    for last in (np.flatnonzero(ends) + 1).tolist():
        if text.startswith("s.", sheet.ends[last] - 1):
            first = last
            while first and is_modifier[first] and sheet.rows[first - 1] + 1 == sheet.rows[first]:
                first -= 1
            if text[sheet.starts[first] : sheet.ends[first]] in _DETERMINERS:
                tags[last] = Tag.VERB


def predict(attributes: Array, weights: list[Array]) -> Array:
    """A tag for each place of a sheet."""
    margin, tags = REACH * len(PASSES), []
    for start in range(0, attributes.shape[1], _BLOCK):
        skipped = min(start, margin)
        block = np.pad(attributes[:, start - skipped : start + _BLOCK + margin], ((0, 0), (REACH, REACH)))
        scores = np.zeros((block.shape[1] - 2 * REACH, TAGS), np.int16)
        for number, table in enumerate(weights):
            scores += table.take(features(block, number), axis=0).sum(axis=0, dtype=np.int16)
            note_tags(block, best := scores.argmax(axis=1))
        tags.append(best[skipped : skipped + _BLOCK])
    return np.concatenate(tags).astype(np.uint8)


def features(attributes: Array, number: int) -> Array:
    """The rows of weights for a pass: a line for each feature, over all places but `REACH` at either end."""
    lines, shifts, factors, seeds = _templates(number)
    size = attributes.shape[1] - 2 * REACH
    windows = np.lib.stride_tricks.sliding_window_view(attributes, size, axis=1)
    hashes = (windows[lines, shifts] * factors).sum(axis=0, dtype=np.uint32) + seeds
    hashes ^= hashes >> 15
    hashes *= _MIXER
    hashes >>= 32 - PASSES[number][0]
    return np.asarray(hashes)


def note_tags(attributes: Array, tags: Array) -> None:
    """Write a pass's tags where the next pass reads them. Blanks get none."""
    own = attributes[_TAG, REACH:-REACH]
    own[:] = (tags + 1) * (own > 0)


@cache
def _templates(number: int) -> tuple[Array, Array, Array, Array]:
    """For each part of each feature its attribute, place and factor, which is 0 if there is no such part."""
    names = PASSES[number][1].split()
    table = np.zeros((3, 3, len(names)), np.uint32)
    for column, name in enumerate(names):
        for row, (attribute, shift) in enumerate(re.findall(r"(\w+)([+-]\d)?", name)):
            factor = crc32(f"{name} {row}".encode()) | 1
            table[:, row, column] = _ATTRIBUTES.index(attribute), REACH + int(shift or 0), factor
    seeds = np.array([crc32(f"{number} {name}".encode()) for name in names], np.uint32)
    return table[0], table[1], table[2, :, :, None], seeds[:, None]


@lru_cache(1 << 16)
def _describe(word: str) -> bytes:
    """Its attributes, packed."""
    word = word[-_LONGEST_WORD:]
    lower = word.lower()
    shape = word.translate(_SHAPES)
    if not shape.isascii():
        shape = "".join(c if c.isascii() or not c.isalpha() else "X" if c.isupper() else "x" for c in shape)
    shape, stop = _REPEATS.sub(r"\1\1", shape), lower in _stop_words()
    kind = lower if stop or not word[0].isalnum() else shape[:2] + lower[-2:] * (shape[0] == "x")
    parts = lower, kind, shape, lower[:3], lower[-1:], lower[-2:], lower[-3:], lower[-4:], lower[-5:]
    return _PACK(*[crc32(part.encode(errors="replace")) for part in parts], stop, 1)


def _joined(batch: JoinedTexts) -> Segmentation:
    """As much of the texts' segmentations as `words_of` reads. Each text opens a sentence."""
    placed = list(zip(batch.origins, batch.segmentations, strict=False))

    def spans(name: str) -> list[tuple[int, int]]:
        return [(origin + a, origin + b) for origin, each in placed for a, b in getattr(each, name)]

    return Segmentation(
        batch.text,
        GAP.join([each.mended for each in batch.segmentations]),
        sentences=[origin + start for origin, each in placed for start in (0, *each.sentences)],
        headlines=spans("headlines"),
        addresses=spans("addresses"),
        whole=spans("whole"),
        breaks=[],
        dashes=[],
        possessives=[],
        clitics=[],
    )


@cache
def _weights() -> list[Array]:
    with np.load(WEIGHTS) as file:
        return list(file.values())


@cache
def _stop_words() -> frozenset[str]:
    from ...text.languages import stop_words_of  # which loads Numba

    return stop_words_of("en")
