"""What search keeps of a text beyond its profile, which has only the heaviest words and entities."""

import struct
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

import numpy as np

from kbindex.util.arrays import Array

from ...text.document import Document
from ..occurrences.recording import default_links, recorded
from .accents import plain_keys

FIELD_SIZES = struct.Struct("<2I")  # the number of terms, and the bytes of the mentions (none in 0.2.0)


@dataclass(frozen=True, slots=True)
class SearchFields:
    """Stored in the database's column `extras`."""

    text_key: Array  # one uint64, the same for texts that differ only in white space
    terms: Array  # uint64 keys, sorted, with those of its words without their accents
    counts: Array  # uint32
    entities: Array  # uint32, sorted: those that `link` gives by default
    mentions: bytes  # as `recorded` gives them

    def to_bytes(self) -> bytes:
        sizes = FIELD_SIZES.pack(len(self.terms), len(self.mentions))
        arrays = self.text_key, self.terms, self.counts, self.entities
        return b"".join((sizes, *(array.tobytes() for array in arrays), self.mentions))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        size, mentions = FIELD_SIZES.unpack_from(data)
        keys, end = np.frombuffer(data, np.uint64, 1 + size, FIELD_SIZES.size), len(data) - mentions
        start = FIELD_SIZES.size + keys.nbytes
        rest = np.frombuffer(data, np.uint32, (end - start) // 4, start)
        return cls(keys[:1], keys[1:], rest[:size], rest[size:], data[end:])


def search_fields_of(document: Document) -> SearchFields:
    """All of a text's terms and mentions, and a key of the text itself."""
    links, terms = default_links(document), document.terms
    entities = np.array(sorted(set(links.entities.tolist())), np.uint32)
    spaced = " ".join(document.text.split()).encode(errors="surrogatepass")
    text_key = np.frombuffer(blake2b(spaced, digest_size=8).digest(), np.uint64)
    keys, counts = terms.keys, terms.counts
    if (plain := plain_keys(document.index, document.tokens, terms)).any():
        keys, counts = np.unique(np.append(keys.repeat(counts), plain[plain > 0]), return_counts=True)
    return SearchFields(text_key, keys, counts.astype(np.uint32), entities, recorded(document, links))
