"""Subjects as users get them."""

from dataclasses import dataclass

from .keyphrases import Offsets


@dataclass(frozen=True, slots=True)
class SubjectPhrase:
    """A wording of a subject in the text."""

    text: str
    count: int
    offsets: Offsets  # of its first occurrences


@dataclass(frozen=True, slots=True)
class SimilarRecord:
    """A catalogued record that is like the text, and has the subject."""

    id: str | int
    title: str  # the opening of its text
    similarity: float


@dataclass(frozen=True, slots=True)
class SubjectEvidence:
    phrases: tuple[SubjectPhrase, ...] = ()
    records: tuple[SimilarRecord, ...] = ()
    path: tuple[str, ...] = ()  # the labels above the subject, the broadest first
    likeness: float | None = None  # of its label to the text, by the encoder: 0 if unrelated, 1 if the same


@dataclass(frozen=True, slots=True)
class Subject:
    uri: str
    label: str
    score: float  # the estimated chance that an indexer would assign it
    evidence: SubjectEvidence


@dataclass(frozen=True, slots=True)
class UnknownSubjects:
    """The subjects of one record that the index lacks, or never assigns."""

    id: str | int
    subjects: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Trained:
    """What `train_subjects` learnt from."""

    model: str  # its folder
    records: int
    subjects: int  # distinct ones
    left_out: int  # records that could not be read, or have no text or no known subject
    unknown: tuple[UnknownSubjects, ...]
    failures: tuple[tuple[str | int, str], ...]  # the id and the cause, for each that could not be read
