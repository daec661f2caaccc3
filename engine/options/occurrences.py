"""The options of counting who and what a corpus mentions."""

from dataclasses import dataclass

from .base import Options, option
from .search import EVERYTHING, SearchFilter

DEFAULT_ENTITIES = 25
RANKINGS = ("characteristic", "documents", "mentions")


@dataclass(frozen=True)
class OccurrenceOptions(Options):
    top: int = option(DEFAULT_ENTITIES, "How many entities to give.", least=1, metavar="N")
    together_with: str | None = option(
        None, "Count only in the documents that mention this.", flag="with", metavar="ENTITY"
    )
    by: str | None = option(None, "Count for each value of a field, or over time.", metavar="FIELD")
    rank: str = option(RANKINGS[0], "What comes first.", choices=RANKINGS)
    only: SearchFilter = EVERYTHING
