"""How results show themselves in a notebook."""

from collections.abc import Iterable
from typing import ClassVar, Self, TypeVar

Item = TypeVar("Item")


def as_html(view: str, *results: object) -> str:
    from .html import fragment  # which loads Jinja

    return fragment(view, *results)


class _InText(tuple[Item, ...]):
    """A tuple that a notebook shows beside the text that it was found in."""

    _view: ClassVar[str]
    _text = ""

    @classmethod
    def of(cls, found: Iterable[Item], text: str) -> Self:
        items = cls(found)
        items._text = text
        return items

    def _repr_html_(self) -> str:
        return as_html(self._view, self, self._text)


class Mentions(_InText[Item]):
    _view = "mentions"


class Keyphrases(_InText[Item]):
    _view = "keyphrases"


class Hits(tuple[Item, ...]):
    def _repr_html_(self) -> str:
        return as_html("hits", self)
