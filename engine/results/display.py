"""The tuples that methods return, and how results show themselves in a notebook."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from .flat import FlatTable
from .tables import table_of

if TYPE_CHECKING:
    import polars as pl

Item = TypeVar("Item")


# How a view is drawn. The layer that renders sets it, since results import nothing above them.
renderers: dict[str, Callable[..., str]] = {}


def as_html(view: str, *results: object) -> str | None:
    """None, which makes a notebook fall back on plain text, until an engine has been imported."""
    return renderers["html"](view, *results) if renderers else None


class Rows(tuple[Item, ...]):
    """Results that make a table. Their class, `kind`, gives it its columns even if there are none."""

    _kind: type | None = None
    _usual_kind: ClassVar[str] = ""  # by name, since the results import this module

    def __new__(cls, items: Iterable[Item] = (), kind: type | None = None) -> Self:
        rows = super().__new__(cls, items)
        rows._kind = kind
        return rows

    def table(self) -> FlatTable:
        """The rows that `--out` writes."""
        kind = type(self[0]) if self else self._kind
        return table_of(self, kind or getattr(import_module(__package__), self._usual_kind, None))

    def to_polars(self) -> "pl.DataFrame":
        """A Polars data frame, with the columns that `--out` writes."""
        return self.table().to_polars()

    def to_pandas(self) -> Any:
        """The same for pandas, which must be installed."""
        return self.table().to_pandas()


class _InText(Rows[Item]):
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
    _view, _usual_kind = "mentions", "Mention"


class Keyphrases(_InText[Item]):
    _view, _usual_kind = "keyphrases", "Keyphrase"


class Hits(Rows[Item]):
    """One page of a search's hits."""

    _usual_kind = "Hit"
    total: int  # on all pages

    def __new__(cls, hits: Iterable[Item] = (), total: int | None = None) -> Self:
        page = super().__new__(cls, hits)
        page.total = len(page) if total is None else total
        return page

    def _repr_html_(self) -> str | None:
        return as_html("hits", self)
