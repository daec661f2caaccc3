"""What search keeps of a text beyond its profile, which has only the heaviest words and entities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kbindex.arrays import Array

from ...linking import DEFAULT_LINKER, LEAST_SCORE
from ...similarity.profile import document_links
from ...text.document import Document


@dataclass(frozen=True, slots=True)
class Extras:
    terms: Array  # uint64 keys, sorted
    counts: Array  # uint32
    entities: Array  # uint32, sorted: those that `link` gives by default

    def to_bytes(self) -> bytes:
        size = len(self.terms).to_bytes(8, "little")
        return b"".join((size, self.terms.tobytes(), self.counts.tobytes(), self.entities.tobytes()))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        size = int.from_bytes(data[:8], "little")
        rest = np.frombuffer(data, np.uint32, offset=8 + 8 * size)
        return cls(np.frombuffer(data, np.uint64, size, 8), rest[:size], rest[size:])


def extras_of(document: Document) -> Extras:
    links, terms = document_links(document, DEFAULT_LINKER), document.terms
    entities = np.unique(links.entities[links.scores >= LEAST_SCORE])
    return Extras(terms.keys, terms.counts.astype(np.uint32), entities.astype(np.uint32))
