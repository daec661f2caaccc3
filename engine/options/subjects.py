"""The options of subject indexing."""

from dataclasses import dataclass

from .base import Options, option, top_option


@dataclass(frozen=True)
class SubjectOptions(Options):
    top: int = top_option("subjects")
    threshold: float = option(0.0, "Drop subjects that score less.", least=0, most=1, metavar="X")
    # A path on this machine, so never a field of an HTTP body.
    model: str | None = option(None, "The folder that `train-subjects` wrote.", python_only=True)
