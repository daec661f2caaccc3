"""A row of results, its gap and growth, and the table of all rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import inf

MOST_GROWTH = 12
COLUMNS = ("Gap", "Verdict", "Row", "Input", "Measured", "Rate", "Growth", "Private MB", "Limit", "Set by")


@dataclass(frozen=True)
class Row:
    """One thing measured, on inputs that are each ten times the last. The limit is for the largest."""

    name: str
    values: tuple[float, ...] = ()
    unit: str = "s"
    limit: float | None = None
    at_least: bool = False
    basis: str = ""  # where the limit comes from, or why there are no values
    amounts: tuple[int, ...] = ()
    counted: str = ""  # what the amounts are of
    private_mb: tuple[float, ...] = ()
    all_pairs: bool = False
    failed: bool = False

    @property
    def gap(self) -> float | None:
        """How many times better the result must be to reach its limit. At 1 or less it does."""
        if self.limit is None or not self.values:
            return None
        over, under = (self.limit, self.values[-1]) if self.at_least else (self.values[-1], self.limit)
        return over / under if under else inf

    @property
    def growth(self) -> float | None:
        """The most that ten times the input multiplied the result by."""
        return max((large / small for small, large in pairwise(self.values)), default=None)

    @property
    def grows_too_fast(self) -> bool:
        return not self.all_pairs and (self.growth or 0) > MOST_GROWTH

    @property
    def verdict(self) -> str:
        if not self.values:
            return "failed" if self.failed else "not run"
        return "no limit" if self.gap is None else "met" if self.gap <= 1 else "missed"


def figure(value: float, unit: str = "") -> str:
    """Three significant digits or more, and short times in milliseconds."""
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    return f"{value:{',.0f' if value >= 100 else '.3g'}} {unit}".strip()


def _cells(row: Row) -> list[str]:
    growth = "" if row.growth is None else f"{row.growth:.1f}" + " (all pairs)" * row.all_pairs
    return [
        "" if row.gap is None else f"{row.gap:.2f}",
        row.verdict,
        row.name,
        f"{'; '.join(map(figure, row.amounts))} {row.counted}",
        "; ".join(figure(value, row.unit) for value in row.values),
        figure(row.amounts[-1] / row.values[-1]) + "/s" if row.amounts and row.unit == "s" else "",
        f"**{growth}, over {MOST_GROWTH}**" if row.grows_too_fast else growth,
        "; ".join(f"{megabytes:,.0f}" for megabytes in row.private_mb),
        "" if row.limit is None else "at least " * row.at_least + figure(row.limit, row.unit),
        row.basis,
    ]


def table(rows: Iterable[Row]) -> str:
    """Markdown: failures first, then by gap from the worst, then the rows that have none."""
    ordered = sorted(rows, key=lambda row: (row.failed, -1 if row.gap is None else row.gap), reverse=True)
    lines = [COLUMNS, ["---"] * len(COLUMNS), *map(_cells, ordered)]
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in line) + " |"
        for line in lines
    )
