"""A text with its analyses, each made once and only if it is asked for."""

from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

import numpy as np

from kbindex import Index
from kbindex.util.arrays import Array
from kbindex.util.locks import cached_property

from .joined import JoinedTexts
from .passages import passages_of
from .pipeline import Pipeline
from .segmentation import Segmentation, Span, as_read, overwritten
from .words import Words

if TYPE_CHECKING:
    from kbindex.names.matcher import Matches
    from kbindex.names.terms import Terms
    from kbindex.names.tokens import Tokens
    from kbindex.store.sentence_encoder import Encoder

    from .content import Content


class Document:
    """Pass `words` where many texts were tagged in one batch."""

    def __init__(
        self, index: Index | None, text: str, pipeline: Pipeline, words: Words | None = None
    ) -> None:
        self._index = index
        self.batch, self.number = JoinedTexts(index, [text]), 0  # see `match_together`
        self.has_index = index is not None
        self.text = text
        self.pipeline = pipeline
        self.links: dict[object, Any] = {}  # the cache of `linking.link`, by its options
        self.subjects: dict[object, Any] = {}  # likewise of `subjects.subjects`
        if words is not None:
            self.words = words

    @property
    def index(self) -> Index:
        return self.batch.index

    @property
    def segmentation(self) -> Segmentation:
        return self.batch.segmentations[self.number]

    @cached_property
    def tokens(self) -> "Tokens":
        return self.batch.tokens_in(self.number)

    @cached_property
    def matches(self) -> "Matches":
        return self.batch.matches_in(self.number)

    @cached_property
    def content_terms(self) -> "Terms":
        return self.batch.terms_in(self.number)

    @cached_property
    def markup(self) -> list[Span]:
        from .content import markup_in

        return markup_in(self.text)

    @cached_property
    def content(self) -> "Content":
        from .content import content_of

        return content_of(self.index, self.tokens, self.content_terms, self.markup)

    @cached_property
    def terms(self) -> "Terms":
        """What texts are compared by: the terms that tell of a subject, or all tokens if there are none."""
        return self.content.terms

    @cached_property
    def passages(self) -> list[Span]:
        return passages_of(self.segmentation)

    @cached_property
    def passage_vectors(self) -> Array:
        """An `int8` row for each passage, of which only the direction counts; empty rows without an encoder.

        A corpus stores them so, and a text must score the same whether it is stored or not.
        """
        if self.index.encoder is None:
            return np.zeros((len(self.passages), 0), np.int8)
        return _encoded(self.index.encoder, [self])[0]

    def _passages_as_read(self) -> list[str]:
        blanks = ((start, " " * (end - start)) for start, end in self.markup)
        text = overwritten(self.segmentation.mended, blanks)
        return [as_read(text[start:end]) for start, end in self.passages]

    @cached_property
    def words(self) -> Words:
        return next(self.pipeline.tag([self.text]))


def tag_together(documents: list[Document]) -> None:
    """Give words to those that have none. The tagger is much faster on many texts than on one."""
    if untagged := [document for document in documents if "words" not in vars(document)]:
        tagged = untagged[0].pipeline.tag(document.text for document in untagged)
        for document, words in zip(untagged, tagged, strict=True):
            document.words = words


def encode_together(documents: list[Document]) -> None:
    """Give many texts their passages' vectors. One short text has too few passages to occupy all cores."""
    if documents and (encoder := documents[0].index.encoder):
        for document, vectors in zip(documents, _encoded(encoder, documents), strict=True):
            document.passage_vectors = vectors


def _encoded(encoder: "Encoder", documents: list[Document]) -> list[Array]:
    from .passage_vectors import mended

    texts = [document._passages_as_read() for document in documents]
    vectors = np.split(encoder.encode(list(chain(*texts))), list(accumulate(map(len, texts[:-1]))))
    return [
        mended(encoder, passages, rows, document.content.language)
        for document, passages, rows in zip(documents, texts, vectors, strict=True)
    ]


def match_together(documents: list[Document]) -> None:
    """Put documents in one batch. When one is asked for its tokens, names or links, all get theirs."""
    if len(documents) > 1:
        batch = JoinedTexts(documents[0]._index, [each.text for each in documents])
        for number, document in enumerate(documents):
            document.batch, document.number = batch, number


def separate(documents: list[Document]) -> None:
    """Undo `match_together`."""
    for document in documents:
        document.batch, document.number = JoinedTexts(document._index, [document.text]), 0
