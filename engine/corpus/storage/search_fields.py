"""What search keeps of a text beyond its profile, which has only the heaviest words and entities."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

import numpy as np

from kbindex.util.arrays import Array

from ...linking import LEAST_SCORE
from ...options.text import DEFAULT_LINKER
from ...similarity.blend.profile import document_links
from ...text.document import Document
from .accents import plain_keys


@dataclass(frozen=True, slots=True)
class SearchFields:
    """Stored in the database's column `extras`."""

    text_key: Array  # one uint64, the same for texts that differ only in white space
    terms: Array  # uint64 keys, sorted, with those of its words without their accents
    counts: Array  # uint32
    entities: Array  # uint32, sorted: those that `link` gives by default

    def to_bytes(self) -> bytes:
        size = len(self.terms).to_bytes(8, "little")
        arrays = self.text_key, self.terms, self.counts, self.entities
        return size + b"".join(array.tobytes() for array in arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        size = int.from_bytes(data[:8], "little")
        keys = np.frombuffer(data, np.uint64, 1 + size, 8)
        rest = np.frombuffer(data, np.uint32, offset=8 + keys.nbytes)
        return cls(keys[:1], keys[1:], rest[:size], rest[size:])


def search_fields_of(document: Document) -> SearchFields:
    """All of a text's terms and links, and a key of the text itself."""
    links, terms = document_links(document, DEFAULT_LINKER), document.terms
    entities = sorted(set(links.entities[links.scores >= LEAST_SCORE].tolist()))
    spaced = " ".join(document.text.split()).encode(errors="surrogatepass")
    text_key = np.frombuffer(blake2b(spaced, digest_size=8).digest(), np.uint64)
    keys, counts = terms.keys, terms.counts
    if (plain := plain_keys(document.index, document.tokens, terms)).any():
        keys, counts = np.unique(np.append(keys.repeat(counts), plain[plain > 0]), return_counts=True)
    return SearchFields(text_key, keys, counts.astype(np.uint32), np.array(entities, np.uint32))
