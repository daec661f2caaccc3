"""A document as it was given, and what became of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Identifier = str | int
Result = TypeVar("Result")

MAX_CHARACTERS = 20_000_000
TOO_LONG = f"longer than {MAX_CHARACTERS:,} characters; split it into several documents"
MAX_UNPACKED_BYTES = 500_000_000  # of a file that cannot be parsed as a stream
UNPACKS_TOO_LARGE = f"unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB; split it into smaller files"


@dataclass(eq=False, slots=True)
class Source:
    """One reading of a file or a pipe, which all its records share."""

    name: str = ""  # with which the ids that are made up for it begin
    file: str | None = None  # its real path, unless it cannot be read again
    folder: str | None = None  # the real path of the folder that was given, if it was found in one
    records: int | None = None  # how many it gave, once it has been read to its end
    failures: set[str] = field(default_factory=set)  # their places
    failed: bool = False  # whether anything in it has, whatever its id
    reading: Mapping[str, Any] = field(default_factory=dict)  # the options that read it in this way again
    skipped: bool = False  # set before its turn comes, to have it left unread

    def place(self, made_up_id: Identifier | None) -> str:
        """Such as `:7` for a line, and nothing for the whole file."""
        return str(made_up_id).removeprefix(self.name)

    def failed_at(self, place: str) -> bool:
        """Whether this place, or the sheet or file that holds it, could not be read."""
        parts = place.split(":")
        return any(":".join(parts[:size]) in self.failures for size in range(1, len(parts) + 1))


@dataclass(frozen=True, slots=True)
class DocumentOrigin:
    """Where a record comes from. A corpus needs this to tell a new version from another document."""

    source: Source
    made_up_id: Identifier | None  # None if the user gave the id


@dataclass(frozen=True, slots=True)
class Record:
    """A document to analyse. `read_documents` gives these, and every bulk method takes them.

    Args:
        id: What its result is known by.
        text: Its whole text.
        spans: Starts and ends in code points. If given, `link` resolves these and finds no others.
        pages: The offset at which each page of a PDF starts.
        origin: The file that it came from, which `read_documents` fills in.
        subjects: The URIs that an indexer gave it, from which `train_subjects` learns.
        fields: The other columns of its row, or its file's `title`, `author` and `date`, as JSON values.

    Example:
        >>> records = [Record("memo-1", "Solar power is cheap.")]
        >>> [outcome.id for outcome in extract_keyphrases_many(records, "textrank", pipeline="blank:en")]
        ['memo-1']
    """

    id: Identifier
    text: str
    spans: tuple[tuple[int, int], ...] | None = None
    pages: tuple[int, ...] = ()
    origin: DocumentOrigin | None = field(default=None, compare=False, repr=False)
    subjects: tuple[str, ...] | None = field(default=None, repr=False)
    fields: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True)
class Analysed(Generic[Result]):
    """What a bulk method gives for a document that it could analyse.

    Args:
        id: The document's id.
        result: What the method for one text would return.
        fields: The document's fields.

    Example:
        >>> (outcome,) = extract_keyphrases_many(["Solar power is cheap."], "singlerank", pipeline="blank:en")
        >>> isinstance(outcome, Analysed), outcome.result[0].text
        (True, 'Solar power')
    """

    id: Identifier
    result: Result
    fields: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Failure:
    """A document or pair that could not be read or analysed. The others go on without it.

    Args:
        id: The document's id, or its file and line.
        error: The cause and the fix.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("notes.jsonl").write_text('{"text": "Fine."}\\n{"title": "No text."}\\n')
        >>> [outcome.id for outcome in read_documents("notes.jsonl") if isinstance(outcome, Failure)]
        ['notes.jsonl:2']
    """

    id: Identifier
    error: str


Records = Iterator[Record | Failure]
