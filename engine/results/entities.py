"""What an index knows about entities, without any text."""

from dataclasses import dataclass

from .similarity import Part


@dataclass(frozen=True, slots=True)
class Entity:
    entity: str
    uri: str
    inlinks: int
    outlinks: int
    pagerank: float
    page_id: int | None
    types: tuple[str, ...]  # its own classes first, then those above them
    categories: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Relatedness:
    """Two entities, or two classes, by their canonical names."""

    a: str
    b: str
    score: float
    measure: str
    a_uri: str
    b_uri: str
    parts: tuple[Part, ...]  # they add up to the score
