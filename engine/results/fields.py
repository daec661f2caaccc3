"""What the fields of a corpus hold."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ValueCount:
    value: str  # or a period, such as 2024, 2024-03 or 2024-03-09. `FIELD=VALUE` selects its documents
    documents: int


@dataclass(frozen=True, slots=True)
class FieldSummary:
    field: str
    kind: str  # "text", "number" or "date"
    documents: int  # that have it
    distinct: int
    values: tuple[ValueCount, ...]  # the commonest first; for dates, every period in order, empty ones too
