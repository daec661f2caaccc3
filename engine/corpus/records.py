"""A document as it was given, and what became of it."""

import re
from dataclasses import dataclass
from typing import Generic, TypeVar

Identifier = str | int
Result = TypeVar("Result")

MAX_CHARACTERS = 20_000_000
TOO_LONG = f"longer than {MAX_CHARACTERS:,} characters; split it into several documents"

_UNDECODED = re.compile("[\udc80-\udcff]")  # what the `surrogateescape` handler makes of a stray byte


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


def why_not_text(decoded: str) -> str | None:
    """The fault in what was read from a file, if it is not text in the encoding that was used."""
    if "\0" in decoded or _UNDECODED.search(decoded):
        return (
            "not text: it holds NULs or stray bytes; save it as UTF-8, or name its encoding with --encoding"
        )
    return None
