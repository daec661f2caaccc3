"""How well a method agrees with a labelled set."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Evaluation:
    """One method on one set, or on one `subset` of it."""

    task: str
    dataset: str
    split: str | None
    subset: str | None
    method: str
    baseline: bool
    count: int  # gold pairs, mentions, phrases, topics or relevant documents
    missing: int | None  # those of them that the index lacks; None where the index cannot matter
    metrics: Mapping[str, float]  # the task's headline metric first
    intervals: Mapping[str, tuple[float, float]]  # 95%, by bootstrap
    index: str  # its fingerprint
