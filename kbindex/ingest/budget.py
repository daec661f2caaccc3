"""How a build's memory allowance is shared out."""

import math
import re
from dataclasses import dataclass
from typing import Self

from ..errors import BuildError

SMALLEST = 1 << 30
_LIBRARIES = 600 << 20  # what Python, spaCy, Polars and the decompressor take before any data
_BYTES_A_PAGE = 220  # with its two names or so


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

    def require_room_for(self, pages: int) -> None:
        """Titles and the counts of names are held whole, so they set a floor."""
        need = _LIBRARIES + _BYTES_A_PAGE * pages
        if need > max(self.memory, SMALLEST):
            raise BuildError(
                f"`memory=` is too small for {pages:,} pages; run the build again with "
                f"`memory='{math.ceil(need / SMALLEST)}GB'` or more, and it goes on from here"
            )

    @property
    def roomy(self) -> bool:
        """Whether two files may be read, or two stages run, at once."""
        return self.memory >= 3 * SMALLEST
