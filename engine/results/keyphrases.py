"""Keyphrases as users get them."""

from dataclasses import dataclass

Offsets = tuple[tuple[int, int], ...]  # start and end, in code points, of each occurrence


@dataclass(frozen=True, slots=True)
class LinkedEntity:
    entity: str
    uri: str


@dataclass(frozen=True, slots=True)
class Keyphrase:
    text: str  # as the author wrote it most often
    score: float
    offsets: Offsets
    entities: tuple[LinkedEntity, ...]
    pages: tuple[int, ...] = ()  # of a PDF: those on which it occurs, from 1
