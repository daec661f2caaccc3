"""Who and what the documents of a corpus mention."""

from dataclasses import dataclass

from .fields import ValueCount


@dataclass(frozen=True, slots=True)
class Occurrences:
    """An entity, or a name that the index lacks. `SearchFilter` takes either `entity` or `name`."""

    entity: str | None
    uri: str | None
    name: str  # to show: the title with spaces, or an unknown name's fullest form
    types: tuple[str, ...]  # the most specific first
    documents: int
    mentions: int
    score: float  # by which it was ranked
    variants: tuple[str, ...] = ()  # the forms that were joined, the commonest first
    by: tuple[ValueCount, ...] = ()
    wikidata: str | None = None
