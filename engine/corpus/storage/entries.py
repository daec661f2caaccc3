"""A document as it is stored: plain bytes, made in a worker so that the writer has only to insert them."""

import hashlib
import json
import struct
from collections.abc import Mapping
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from kbindex.util.arrays import Array

from ...documents.fields import json_fields
from ...documents.records import Identifier, Record
from ...documents.tasks import NAME_STEPS, for_each
from ...options.text import DEFAULT_LINKER
from ...relatedness.vectors import SparseVector
from ...similarity.blend.evidence import profile_of
from ...similarity.blend.profile import Profile, document_links
from ...text.document import Document, encode_together
from ...text.segmentation import Span
from .search_fields import SearchFields, search_fields_of

PROFILE_SIZES = struct.Struct("<6I")  # of the four sparse vectors, of the theme, and the number of passages
PackedAnalysis = tuple[bytes, bytes]  # a profile and its search fields, as they are stored
STEPS = (
    *NAME_STEPS,
    for_each(attrgetter("terms")),
    for_each(partial(document_links, linker=DEFAULT_LINKER)),
    encode_together,
)


class Analysis(NamedTuple):
    """All that is known of a stored text, or of a query."""

    profile: Profile
    search_fields: SearchFields


class Entry(NamedTuple):
    """The columns of a document in the database, apart from its id."""

    digest: bytes
    words: int
    text: bytes
    pages: str
    profile: bytes
    search_fields: bytes


def analysis_of(document: Document, record: Record) -> Analysis:
    profile = profile_of(document)
    profile.features["passages"] = document.passage_vectors
    return Analysis(profile, search_fields_of(document))


def entry_of(document: Document, record: Record) -> Entry:
    profile, search_fields = analysis_of(document, record)
    return Entry(
        digest=digest_of(record),
        words=len(record.text.split()),
        text=encoded(record.text),
        pages=json.dumps(record.pages),
        profile=profile_bytes(profile, document.passages),
        search_fields=search_fields.to_bytes(),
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
    """Tells whether a document must be analysed again."""
    return hashlib.sha256(encoded(f"{list(record.pages)}{record.text}")).digest()[:16]


def fields_bytes(fields: Mapping[str, Any]) -> bytes | None:
    plain = json_fields(fields)
    return encoded(json.dumps(plain, ensure_ascii=False, separators=(",", ":"))) if plain else None


def fields_from(data: bytes | None) -> dict[str, Any]:
    return json.loads(decoded(data)) if data else {}


def profile_bytes(profile: Profile, passages: list[Span]) -> bytes:
    """The sizes, the words' keys, all ids, all weights, the passages' spans, and their vectors."""
    words, theme = profile.features["words"], profile.features["theme"]
    vectors = [profile.features[part] for part in ("concepts", "context", "entities")]
    return b"".join(
        (
            PROFILE_SIZES.pack(len(words), *map(len, vectors), len(theme), len(passages)),
            words.ids.astype("<u8").tobytes(),
            np.concatenate([vector.ids for vector in vectors]).astype("<u4").tobytes(),
            np.concatenate([*(v.weights for v in vectors), words.weights, theme]).astype("<f4").tobytes(),
            np.array(passages, "<u4").tobytes(),
            profile.features["passages"].tobytes(),
        )
    )


def profile_from(data: bytes, text: str = "") -> Profile:
    """Scores need no `text`; explanations do."""
    words, concepts, context, entities, theme, passages = PROFILE_SIZES.unpack_from(data)
    context_end, entities_end = concepts + context, concepts + context + entities
    start = PROFILE_SIZES.size + 8 * words
    ids = np.frombuffer(data, np.uint32, entities_end, start)
    weights = np.frombuffer(data, np.float32, entities_end + words + theme, start + 4 * entities_end)
    vectors = np.frombuffer(data, np.int8)[start + ids.nbytes + weights.nbytes + 8 * passages :]
    keys = np.frombuffer(data, np.uint64, words, PROFILE_SIZES.size)
    features = {
        "concepts": SparseVector(ids[:concepts], weights[:concepts]),
        "context": SparseVector(ids[concepts:context_end], weights[concepts:context_end]),
        "entities": SparseVector(ids[context_end:], weights[context_end:entities_end]),
        "words": SparseVector(keys, weights[entities_end : entities_end + words]),
        "theme": weights[entities_end + words :],
        "passages": vectors.reshape(passages, len(vectors) // max(passages, 1)),
    }
    return Profile(text, DEFAULT_LINKER, features)


def words_from(data: bytes) -> tuple[Array, Array]:
    """Just a profile's word keys and their weights, in a fraction of the time."""
    words, *sparse, _, _ = PROFILE_SIZES.unpack_from(data)
    weights = np.frombuffer(data, np.float32, words, PROFILE_SIZES.size + 8 * (words + sum(sparse)))
    return np.frombuffer(data, np.uint64, words, PROFILE_SIZES.size), weights


def spans_from(data: bytes) -> Array:
    """The start and end of each passage. Version 0.2.0 stored none."""
    words, *sparse, theme, passages = PROFILE_SIZES.unpack_from(data)
    start = PROFILE_SIZES.size + 12 * words + 8 * sum(sparse) + 4 * theme
    return np.frombuffer(data, np.uint32, 2 * passages, start).reshape(-1, 2)
