"""Passages: runs of whole sentences, which the encoder reads and which a hit or an explanation shows."""

import re
from collections.abc import Iterator

from .segmentation import Segmentation, Span

PASSAGE_CHARACTERS = 400  # about 65 words
_LONGEST_SENTENCE = 2 * PASSAGE_CHARACTERS
_PART = re.compile(
    rf"(?s)\S.{{0,{_LONGEST_SENTENCE}}}\Z|\S.{{0,{PASSAGE_CHARACTERS}}}(?<=\S)(?=\s)|\S.{{0,{PASSAGE_CHARACTERS}}}"
)


def passages_of(segmentation: Segmentation) -> list[Span]:
    """Passages of about equal length that together hold all of a text. A short text is one."""
    sentences = list(_sentences(segmentation))
    if not sentences:
        return []
    first, length = sentences[0][0], sentences[-1][1] - sentences[0][0]
    count = max(round(length / PASSAGE_CHARACTERS), 1)
    passages: dict[int, Span] = {}
    for start, end in sentences:
        number = ((start + end) // 2 - first) * count // length  # by the sentence's middle
        passages[number] = passages.get(number, (start, end))[0], end
    return list(passages.values())


def _sentences(segmentation: Segmentation) -> Iterator[Span]:
    """With a very long one cut between words."""
    for start, end in segmentation.sentence_spans():
        if 0 < end - start <= _LONGEST_SENTENCE and not segmentation.text[start].isspace():
            yield start, end
        else:
            yield from (part.span() for part in _PART.finditer(segmentation.text, start, end))
