"""What the commands on a stored corpus give."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Added:
    """Counts of documents."""

    added: int
    replaced: int
    unchanged: int
    failed: int
    removed: int = 0  # rows without ids that their files no longer have, and whatever was pruned


@dataclass(frozen=True, slots=True)
class Reindexed:
    reindexed: int
    unchanged: int  # up to date already, or done by a run that was cut short


@dataclass(frozen=True, slots=True)
class Removed:
    removed: int
    missing: tuple[str | int, ...]  # the ids that were not there


@dataclass(frozen=True, slots=True)
class CorpusInfo:
    folder: str
    documents: int
    words: int
    bytes: int
    format_version: int
    index: str  # the fingerprint of the one that analysed it
    overlay: str | None  # the fingerprint with extra and blocked names, if there were any
    linker: str
    analysis: str
    mismatch: str | None  # why it cannot be used with the index at hand, and the fix


@dataclass(frozen=True, slots=True)
class Duplicate:
    id: str | int
    like: str | int  # the member, earlier in the group, through which it joined
    score: float  # their similarity


@dataclass(frozen=True, slots=True)
class DuplicateGroup:
    id: str | int  # the member that was stored first
    duplicates: tuple[Duplicate, ...]


@dataclass(frozen=True, slots=True)
class Matrix:
    documents: int
    scores: int  # how many were written
    files: tuple[str, ...]
