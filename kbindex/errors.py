"""The errors that users meet. Each message is one line: the subject, the cause and the fix.

A message names a Python argument as `name=` or `name=value`, in backquotes. The command line prints its flag.
"""

from collections.abc import Collection


class KbindexError(Exception):
    """Base of every error that this project raises on purpose."""


class DumpError(KbindexError):
    """An input of a build is missing, damaged or of no use."""


class BuildError(KbindexError):
    """A build cannot write its index."""


class StoreError(KbindexError):
    """An index is missing, damaged or of an unknown format."""


class PipelineError(KbindexError):
    """A spaCy pipeline is missing or cannot be loaded."""


class EncoderError(KbindexError):
    """A sentence encoder is missing or cannot be run."""


class FetchError(KbindexError):
    """A download failed."""


class QueryError(KbindexError):
    """A query cannot be answered as it was asked."""


class UnknownEntityError(QueryError):
    """A name is no entity or class of the index."""


class AmbiguousNameError(UnknownEntityError):
    """A name may mean several entities, whose titles are `senses`."""

    def __init__(self, name: str, senses: tuple[str, ...]) -> None:
        super().__init__(name, senses)
        self.name, self.senses = name, senses

    def __str__(self) -> str:
        return f"{self.name!r} may mean several entities; choose from {', '.join(self.senses)}"


class DocumentError(KbindexError):
    """A document cannot be read or analysed."""


class CorpusError(KbindexError):
    """A stored corpus is missing, damaged, busy, or was analysed with another index."""


def check_choice(subject: str, value: str, choices: Collection[str]) -> None:
    """Refuse a query's setting that is none of its choices."""
    if value not in choices:
        raise QueryError(f"{value!r} is not a {subject}; choose from {', '.join(choices)}")
