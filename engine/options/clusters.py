"""The options of clustering a corpus."""

from dataclasses import dataclass

from .base import Options, option
from .search import EVERYTHING, SearchFilter


@dataclass(frozen=True)
class ClusterOptions(Options):
    count: int | None = option(
        None, "How many clusters to make. Without it, that is found.", least=1, most=1000, metavar="K"
    )
    only: SearchFilter = EVERYTHING
