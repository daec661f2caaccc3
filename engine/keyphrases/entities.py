"""The entities that a document mentions, and those of them that a phrase holds."""

from bisect import bisect_left
from collections import Counter
from typing import TYPE_CHECKING

from kbindex.util.locks import cached_property

from ..linking import link
from ..results.keyphrases import LinkedEntity
from ..text.segmentation import as_read
from ..text.words import Words
from .phrases import Phrase

if TYPE_CHECKING:
    from ..text.document import Document

_LONGEST_NAME = 18  # tokens: nine words and their hyphens


class MentionedEntities:
    """Those that `linker` finds, if they score `confidence`. It runs when the first is asked for."""

    def __init__(self, document: "Document", linker: str, confidence: float) -> None:
        self._document = document
        self._linker = linker
        self._confidence = confidence

    @cached_property
    def mentions(self) -> list[tuple[str, int]]:
        """The wording, case folded, and the entity of each link in the document."""
        links = link(self._document, self._linker, threshold=self._confidence)
        text = self._document.segmentation.mended
        rows = zip(links.starts.tolist(), links.ends.tolist(), links.entities.tolist(), strict=True)
        return [(_fold(text[start:end]), entity) for start, end, entity in rows]

    @cached_property
    def counts(self) -> Counter[int]:
        return Counter([entity for _, entity in self.mentions])

    def within(self, phrase: Phrase, words: Words) -> list[int]:
        """The entities whose title, or one of whose mentions, is found in a phrase of these words."""
        text, named, names = words.mended or words.text, self._by_name, self._sorted_names
        wordings = {text[a:b]: tokens for (a, b), tokens in zip(phrase.offsets, phrase.tokens, strict=True)}
        found: dict[int, None] = {}
        for first, last in wordings.values():
            ends = words.ends[first:last].tolist()
            for at, start in enumerate(words.starts[first:last].tolist()):
                for end in ends[at : at + _LONGEST_NAME]:
                    place = bisect_left(names, wording := _fold(text[start:end]))
                    if place == len(names) or not names[place].startswith(wording):
                        break  # no name begins so
                    found.update(named.get(wording, ()))
        return list(found)

    def described(self, phrase: Phrase, words: Words) -> tuple[LinkedEntity, ...]:
        """The same, as users get them."""
        if not self._document.has_index:
            return ()
        titles, uri = self._titles, self._document.index.uri
        return tuple([LinkedEntity(titles[entity], uri(entity)) for entity in self.within(phrase, words)])

    @cached_property
    def _titles(self) -> dict[int, str]:
        title = self._document.index.title
        return {entity: title(entity) for _, entity in self.mentions}

    @cached_property
    def _by_name(self) -> dict[str, dict[int, None]]:
        titles = [(_fold(title.replace("_", " ")), entity) for entity, title in self._titles.items()]
        named: dict[str, dict[int, None]] = {}
        for name, entity in self.mentions + titles:
            named.setdefault(name, {})[entity] = None
        return named

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(self._by_name)


def _fold(name: str) -> str:
    return as_read(name).casefold()
