"""How results show themselves in a notebook."""

from collections.abc import Callable, Iterable
from typing import ClassVar, Self, TypeVar

Item = TypeVar("Item")


# How a view is drawn. The layer that renders sets it, since results import nothing above them.
renderers: dict[str, Callable[..., str]] = {}


def as_html(view: str, *results: object) -> str | None:
    """None, which makes a notebook fall back on plain text, until an engine has been imported."""
    return renderers["html"](view, *results) if renderers else None


class _InText(tuple[Item, ...]):
    """A tuple that a notebook shows beside the text that it was found in."""

    _view: ClassVar[str]
    _text = ""

    @classmethod
    def of(cls, found: Iterable[Item], text: str) -> Self:
        items = cls(found)
        items._text = text
        return items

    def _repr_html_(self) -> str | None:
        return as_html(self._view, self, self._text)


class Mentions(_InText[Item]):
    _view = "mentions"


class Keyphrases(_InText[Item]):
    _view = "keyphrases"


class Hits(tuple[Item, ...]):
    """One page of a search's hits."""

    total: int  # on all pages

    def __new__(cls, hits: Iterable[Item] = (), total: int | None = None) -> Self:
        page = super().__new__(cls, hits)
        page.total = len(page) if total is None else total
        return page

    def _repr_html_(self) -> str | None:
        return as_html("hits", self)


class Rows(tuple[Item, ...]):
    """Results that make a table."""
