"""A document as it is stored: plain bytes, made in a worker so that the writer has only to file them."""

import hashlib
import json
import struct
from dataclasses import dataclass

import numpy as np

from ...documents.records import Identifier, Record
from ...linking import DEFAULT_LINKER
from ...measures.vectors import SparseVector
from ...similarity.profile import Profile, profile_of
from ...text.document import Document
from .extras import extras_of

_SIZES = struct.Struct("<6I")  # the last is padding, so that the 64-bit keys after it are aligned


@dataclass(frozen=True, slots=True)
class Entry:
    digest: bytes
    words: int
    text: bytes
    pages: str
    profile: bytes
    extras: bytes


def entry_of(document: Document, record: Record) -> Entry:
    return Entry(
        digest=digest_of(record),
        words=len(record.text.split()),
        text=encoded(record.text),
        pages=json.dumps(record.pages),
        profile=profile_bytes(profile_of(document)),
        extras=extras_of(document).to_bytes(),
    )


def encoded(text: str) -> bytes:
    """Half of a surrogate pair, as in a cut tweet or a file name of another encoding, is kept as it is."""
    return text.encode("utf-8", "surrogatepass")


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def key_of(identifier: Identifier) -> bytes:
    """The ids 1 and "1" are one, since a command line or a CSV file cannot tell them apart."""
    return encoded(str(identifier))


def id_of(key: bytes, numbered: bool) -> Identifier:
    return int(key) if numbered else decoded(key)


def digest_of(record: Record) -> bytes:
    return hashlib.sha256(encoded(f"{list(record.pages)}{record.text}")).digest()[:16]


def profile_bytes(profile: Profile) -> bytes:
    ids = profile.concepts.ids, profile.context.ids, profile.entities
    weights = profile.concepts.weights, profile.context.weights, profile.entity_weights
    return b"".join(
        (
            _SIZES.pack(len(profile.words), *map(len, ids), len(profile.theme), 0),
            profile.words.astype("<u8").tobytes(),
            np.concatenate(ids).astype("<u4").tobytes(),
            np.concatenate([*weights, profile.word_weights, profile.theme]).astype("<f4").tobytes(),
        )
    )


def profile_from(data: bytes, text: str = "") -> Profile:
    """Scores need no `text`; explanations do."""
    words, concepts, pages, entities, _, _ = _SIZES.unpack_from(data)
    second, third = concepts + pages, concepts + pages + entities
    start = _SIZES.size + 8 * words
    ids = np.frombuffer(data, np.uint32, third, start)
    weights = np.frombuffer(data, np.float32, -1, start + 4 * third)
    return Profile(
        text=text,
        linker=DEFAULT_LINKER,
        words=np.frombuffer(data, np.uint64, words, _SIZES.size),
        word_weights=weights[third : third + words],
        theme=weights[third + words :],
        concepts=SparseVector(ids[:concepts], weights[:concepts]),
        entities=ids[second:],
        entity_weights=weights[second:third],
        context=SparseVector(ids[concepts:second], weights[concepts:second]),
    )
