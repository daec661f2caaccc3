"""How a build's memory allowance is shared out."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from ..errors import BuildError
from ..readers.allowance import NoRoomError

SMALLEST = 1 << 30
_LIBRARIES = 600 << 20  # what Python, spaCy, Polars and the decompressor take before any data
_BYTES_A_PAGE = 220  # with its two names or so
_BYTES_A_CATEGORY_EDGE = 100  # with its names, and the search for cycles


@dataclass(frozen=True, slots=True)
class Budget:
    memory: int  # bytes

    @classmethod
    def parse(cls, memory: str | int) -> Self:
        match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([KMGT])I?)?B?", str(memory).strip().upper())
        size = int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " ")) if match else 0
        if size < SMALLEST:
            raise BuildError(f"`memory={memory!r}`: not a size of 1GB or more; write it like 6GB")
        return cls(size)

    def rows(self, bytes_a_row: int) -> int:
        """How many rows one step may work on, given all that it allocates for each."""
        spare = max(self.memory - _LIBRARIES, self.memory // 4)
        return max(spare // 4 // bytes_a_row, 1)

    @property
    def spare(self) -> int:
        """The bytes for what is held whole."""
        return max(self.memory, SMALLEST) - _LIBRARIES

    def require_room_for(self, pages: int, category_edges: int = 0) -> None:
        """Titles, the counts of names and the category graph are held whole, so they set a floor."""
        what = f"{pages:,} pages" + f" and {category_edges:,} category edges" * bool(category_edges)
        if (need := _BYTES_A_PAGE * pages + _BYTES_A_CATEGORY_EDGE * category_edges) > self.spare:
            raise _too_small(what, need)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn a reader's want of memory into the size to ask for."""
        try:
            yield
        except NoRoomError as error:
            raise _too_small(error.what, error.need) from None

    @property
    def roomy(self) -> bool:
        """Whether two files may be read, or two stages run, at once."""
        return self.memory >= 3 * SMALLEST


def _too_small(what: str, need: int) -> BuildError:
    return BuildError(
        f"`memory=` is too small for {what}; run the build again with "
        f"`memory='{math.ceil((_LIBRARIES + need) / SMALLEST)}GB'` or more, and it goes on from here"
    )
