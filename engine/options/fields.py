"""The options of listing the fields of a corpus."""

from dataclasses import dataclass

from .base import Options, top_option
from .search import EVERYTHING, SearchFilter


@dataclass(frozen=True)
class FieldOptions(Options):
    top: int = top_option("values of each field")
    only: SearchFilter = EVERYTHING
