"""Documents as Python callers give them: strings or records."""

import hashlib
from collections.abc import Callable, Iterable, Iterator

from ..documents.records import Failure, Identifier, Record

Texts = Iterable[str | Record | Failure]
Naming = Callable[[int, str], Identifier]  # from a string's position and its text


def by_position(position: int, text: str) -> int:
    return position


def by_content(position: int, text: str) -> str:
    """For a corpus, where positions would make each batch of strings replace the last."""
    return f"text-{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"


def as_records(documents: Texts, naming: Naming = by_position) -> Iterator[Record | Failure]:
    """Strings get their ids from `naming`. What is neither a string nor a record becomes a failure."""
    if isinstance(documents, str):
        raise TypeError("documents must be several texts, not one str; put it in a list")
    return (_record(position, document, naming) for position, document in enumerate(documents))


def _record(position: int, document: object, naming: Naming) -> Record | Failure:
    if isinstance(document, str):
        return Record(naming(position, document), document)
    if isinstance(document, Record | Failure):
        return document
    return Failure(position, f"a {type(document).__name__} is not a text; give a str or a Record")
