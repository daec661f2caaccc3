"""A document as it was given, and what became of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

Identifier = str | int
Result = TypeVar("Result")

MAX_CHARACTERS = 20_000_000
TOO_LONG = f"longer than {MAX_CHARACTERS:,} characters; split it into several documents"
MAX_UNPACKED_BYTES = 500_000_000  # of a file that cannot be parsed as a stream
UNPACKS_TOO_LARGE = f"unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB; split it into smaller files"


@dataclass(frozen=True, slots=True)
class Record:
    id: Identifier
    text: str
    spans: tuple[tuple[int, int], ...] | None = None  # where given, `link` resolves these and finds no others
    pages: tuple[int, ...] = ()  # of a PDF: the offset at which each page starts


@dataclass(frozen=True)
class Analysed(Generic[Result]):
    id: Identifier
    result: Result


@dataclass(frozen=True, slots=True)
class Failure:
    """A document or pair that could not be read or analysed. The others go on without it."""

    id: Identifier
    error: str


Records = Iterator[Record | Failure]
