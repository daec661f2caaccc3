"""The options of a corpus's report."""

from dataclasses import dataclass

from .base import option
from .clusters import ClusterOptions


@dataclass(frozen=True)
class ReportOptions(ClusterOptions):
    title: str | None = option(None, "The heading. Without it, the corpus's name.", metavar="TEXT")
