"""A text with its analyses, each made once and only if it is asked for."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from kbindex import Index
from kbindex.errors import QueryError

from .pipeline import Pipeline
from .words import Words

if TYPE_CHECKING:
    from kbindex.names.matcher import Matches
    from kbindex.names.terms import Terms
    from kbindex.names.tokens import Tokens


class Document:
    """Pass `words` where many texts were tagged in one batch."""

    def __init__(
        self, index: Index | None, text: str, pipeline: Pipeline, words: Words | None = None
    ) -> None:
        self._index = index
        self.has_index = index is not None
        self.text = text
        self.pipeline = pipeline
        self.links: dict[str, Any] = {}  # by linker, for `document_links`, which is built on this class
        if words is not None:
            self.words = words

    @property
    def index(self) -> Index:
        if self._index is None:
            raise QueryError("this needs an index; make one with `kbindex build DUMPS`")
        return self._index

    @cached_property
    def tokens(self) -> "Tokens":
        from kbindex.names.tokens import tokenise  # loads Numba

        return tokenise(self.text)

    @cached_property
    def matches(self) -> "Matches":
        return self.index.names.match(self.tokens)

    @cached_property
    def content_terms(self) -> "Terms":
        return self.index.terms.of_tokens(self.tokens)

    @cached_property
    def terms(self) -> "Terms":
        """What texts are compared by: the content terms, or all tokens in a text that has none."""
        return self.content_terms or self.index.terms.of_every_token(self.tokens)

    @cached_property
    def words(self) -> Words:
        return next(self.pipeline.tag([self.text]))
