"""The text that spaCy is given, and the words that its tokens make by the segmentation."""

import re

import numpy as np

from kbindex.util.arrays import Array

from .segmentation import GONE, UNSPACED, Segmentation, overwritten
from .words import Tag, Words, within

_CURLY = re.compile(r"[’ʼ](?<=\w.)(?=\w)")
# The A of "vitamin A" follows a word of its sentence. So does a quoted title's, but a capital follows that.
_LETTER = re.compile(r"A(?<=[^\W\d_]{3} A)(?![\w'’]|\.\w| [A-Z])")
_UNSPACED_CLAUSE = re.compile(f"[{UNSPACED}]{{13,}}")  # a pipeline for another language cannot split it
_QUANTITY = re.compile(r"[\d.,]+[a-z]*")


class Reading:
    """`text` is the mended text as a tagger's training texts are written, so it may be shorter."""

    def __init__(self, segmentation: Segmentation) -> None:
        self.segmentation = segmentation
        text = segmentation.mended
        if segmentation.headlines and not text.isupper():
            lines = [(start, text[start:end]) for start, end in segmentation.headlines]
            shouted = [(at, line) for at, line in lines if line.isupper() and len(line.lower()) == len(line)]
            text = overwritten(text, [(at, line.lower()) for at, line in shouted])
        self._origins: Array | None = None
        if not text.isascii():
            text = _CURLY.sub("'", text)
            if GONE in text:
                codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
                self._origins, text = (codes != ord(GONE)).nonzero()[0], text.replace(GONE, "")
        self.text = text

    def offsets(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """From tokens of `text` to the text as given. Tokens that touch still do."""
        if self._origins is None:
            return starts, ends
        touching = (ends[:-1] == starts[1:]).nonzero()[0]
        starts, ends = self._origins[starts], self._origins[ends - 1] + 1
        ends[touching] = starts[touching + 1]
        return starts, ends


def words_of(
    segmentation: Segmentation, tokens: tuple[Array, Array, Array, Array], tagged: bool, language: str
) -> Words:
    """Join the tokens (starts, ends, tags and stop flags) that split a unit, and number the sentences."""
    starts, ends, tags, stop = tokens
    text, addresses = segmentation.mended, segmentation.addresses
    name = Tag.PROPER_NOUN if tagged else Tag.UNKNOWN
    if whole := segmentation.whole + addresses:
        continues = within(starts, [(start + 1, end) for start, end in whole])
        continues[:1] = False
        firsts = (~continues).nonzero()[0]
        lasts = np.append(firsts, len(starts))[1:] - 1
        starts, ends, tags, stop = starts[firsts], ends[lasts], tags[firsts], stop[firsts]
        for at in (
            within(starts, segmentation.whole) & ((lasts > firsts) | (tags > Tag.ADJECTIVE))
        ).nonzero()[0]:
            is_quantity = _QUANTITY.fullmatch(text, starts[at], ends[at])
            tags[at], stop[at] = Tag.NUMBER if is_quantity else name, False
    if language == "en" and (letters := [match.span() for match in _LETTER.finditer(text)]):
        is_letter = within(starts, letters) & ~within(starts, segmentation.headlines)
        is_letter &= ~np.isin(starts, segmentation.sentences)
        tags[is_letter], stop[is_letter] = name, False
    unread = np.zeros(len(starts), np.bool_)
    if addresses:  # a token may begin before its address, as "<desk@example.org" does
        unread |= within(starts, addresses) | within(ends - 1, addresses)
    if not text.isascii():
        for at in (ends - starts > 12).nonzero()[0].tolist():
            unread[at] |= bool(_UNSPACED_CLAUSE.search(text, starts[at], ends[at])) and language != "ja"
    tags[unread], stop[unread] = Tag.OTHER, True
    numbers = np.array(segmentation.sentences, np.int64).searchsorted(starts, "right")
    sentences = (np.diff(numbers, prepend=numbers[:1]) > 0).cumsum()
    closing = np.flatnonzero((np.diff(sentences, append=-1) != 0) & (ends - starts == 2))
    for at in closing.tolist():  # spaCy takes the end of "vitamin D." for an initial
        ends[at] -= text[starts[at]].isupper() and text[starts[at] + 1] == "."
    return Words(segmentation.text, starts, ends, tags, stop, sentences, tagged, language, text)
