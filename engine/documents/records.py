"""A document as it was given, and what became of it."""

from dataclasses import dataclass
from typing import Generic, TypeVar

Identifier = str | int
Result = TypeVar("Result")

MAX_CHARACTERS = 20_000_000
TOO_LONG = f"longer than {MAX_CHARACTERS:,} characters; split it into several documents"


@dataclass(frozen=True, slots=True)
class Record:
    id: Identifier
    text: str
    spans: tuple[tuple[int, int], ...] | None = None  # where given, `link` resolves these and finds no others


@dataclass(frozen=True)
class Analysed(Generic[Result]):
    id: Identifier
    result: Result


@dataclass(frozen=True, slots=True)
class Failure:
    """A document or pair that could not be read or analysed. The others go on without it."""

    id: Identifier
    error: str
