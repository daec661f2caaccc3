"""Extra and blocked names, laid over an index when it is opened."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from ..errors import DocumentError, QueryError, UnknownEntityError
from ..names.table import identity, read_blocked, read_names, several
from ..names.titles import CONCEPT_MARK, concept_key, page_title
from .columns import Strings
from .manifest import Manifest

File = str | os.PathLike[str]
Files = File | Iterable[File]

LONGEST_NAME = 200  # characters


@dataclass(frozen=True, slots=True)
class Overlay:
    """Plain data, which goes to worker processes."""

    concepts: dict[str, str] = field(default_factory=dict)  # key to title; ids follow the index's own
    names: list[tuple[str, int]] = field(default_factory=list)
    blocked: list[tuple[str, int | None]] = field(default_factory=list)  # "" is any name, None any entity

    def __bool__(self) -> bool:
        return bool(self.names or self.blocked)

    def fingerprint(self, of_index: str) -> str:
        """That of an index with this laid over it."""
        if not self:
            return of_index
        content = of_index, self.concepts, self.names, sorted(set(map(repr, self.blocked)))
        return hashlib.sha256(ascii(content).encode()).hexdigest()[: len(of_index)]


class Entities(Protocol):
    """What an overlay needs of the `Index` that it is laid over."""

    manifest: Manifest
    overlay: Overlay
    titles: Strings

    def find(self, title: str) -> int | None: ...
    def resolve(self, name: str) -> int: ...


@dataclass(frozen=True, slots=True)
class PortableOverlay:
    """An overlay with keys in place of the ids of entities, so that it can be laid over another index."""

    concepts: dict[str, str]
    names: list[tuple[str, str]]
    blocked: list[tuple[str, str | None]]

    @classmethod
    def of(cls, index: Entities) -> Self:
        overlay, own = index.overlay, list(index.overlay.concepts)

        def key(entity: int) -> str:
            return index.titles[entity] if entity < len(index.titles) else own[entity - len(index.titles)]

        blocked = [(name, None if entity is None else key(entity)) for name, entity in overlay.blocked]
        return cls(overlay.concepts, [(name, key(entity)) for name, entity in overlay.names], blocked)

    def over(self, index: Entities) -> Overlay:
        """For this index, in place of any overlay that it has."""
        stored, language = len(index.titles), index.manifest.language

        def in_index(key: str) -> int | None:
            title = page_title(key[1:-1], language) if key.startswith(CONCEPT_MARK) else None
            found = (index.find(each) for each in (key, title) if each)
            return next((entity for entity in found if entity is not None and entity < stored), None)

        concepts = {key: title for key, title in self.concepts.items() if in_index(key) is None}
        own = {key: entity for entity, key in enumerate(concepts, stored)}

        def entity(key: str) -> int:
            if (found := own[key] if key in own else in_index(key)) is None:
                raise UnknownEntityError(f"its extra or blocked names refer to {key}, which the index lacks")
            return found

        blocked = [(name, None if key is None else entity(key)) for name, key in self.blocked]
        return Overlay(concepts, [(name, entity(key)) for name, key in self.names], blocked)


def extra_names(index: Entities, files: Files) -> Overlay:
    """What some tables of names add to an index."""
    overlay, language = Overlay(), index.manifest.language
    new: dict[str, int] = {}
    for path in _paths(files):
        with _naming(path):
            for number, row in read_names(path.read_bytes(), language):
                uri, label = identity(row)
                key = concept_key(uri)
                entity = index.find(key)
                if entity is None and (title := page_title(uri, language)):
                    entity = index.find(title)
                if entity is None and row.get("entity") and not row.get("uri"):
                    entity = _resolve(index, number, row["entity"])
                if entity is None:
                    entity = new.setdefault(key, len(index.titles) + len(new))
                    overlay.concepts.setdefault(key, "_".join(label.split()))
                for name in (row["name"], *several(row.get("aliases", ""))):
                    if len(name) > LONGEST_NAME:
                        raise DocumentError(
                            f"line {number}: a name of over {LONGEST_NAME} characters; shorten it"
                        )
                    overlay.names.append((name, entity))
    return overlay


def blocked_names(index: Entities, files: Files) -> list[tuple[str, int | None]]:
    """The name and the entity in each row of some tables of blocked names."""
    blocked = []
    for path in _paths(files):
        with _naming(path):
            for number, name, entity in read_blocked(path.read_bytes()):
                if name or entity:
                    blocked.append((name, _resolve(index, number, entity) if entity else None))
    return blocked


def _paths(files: Files) -> list[Path]:
    return [Path(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]


def _resolve(index: Entities, line: int, entity: str) -> int:
    try:
        return index.resolve(entity)
    except UnknownEntityError as error:
        raise DocumentError(f"line {line}: {error}") from error


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise QueryError(f"{path}: {error}") from error
    except OSError as error:
        raise QueryError(f"{path}: cannot be read ({error.strerror}); give a CSV or TSV file") from error
