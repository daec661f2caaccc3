"""One line of progress on standard error, where that is a terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TextIO, TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 1.0  # a short run shows nothing
REDRAW_SECONDS = 0.2

_drawn = 0  # characters


def with_progress(
    items: Iterable[Item], unit: str, share: Callable[[int], float | None] = lambda count: None
) -> Iterator[Item]:
    """Count items as they pass. `share` says from their count how much is done, from 0 to 1, if it knows."""
    with _line(unit) as report:
        for count, item in enumerate(items, 1):
            yield item
            report(count, share)


@contextmanager
def progress_reports(unit: str) -> Iterator[Callable[[int, int], None]]:
    """The same, for work that says how much of how much it has done."""
    with _line(unit) as report:
        yield lambda done, total: report(done, lambda count: count / total)


@contextmanager
def _line(unit: str) -> Iterator[Callable[[int, Callable[[int], float | None]], None]]:
    due = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else float("inf")
    first: tuple[float, float] | None = None  # the pace is taken from here, so that start-up does not count

    def report(count: int, share: Callable[[int], float | None]) -> None:
        nonlocal due, first
        if (now := time.monotonic()) < due:
            return
        due, line = now + REDRAW_SECONDS, f"{count:,} {unit}"
        if (done := share(count)) is not None:
            first = first or (now, done)
            line += f", {done:.0%}"
            if done > first[1]:
                left = (now - first[0]) * (1 - done) / (done - first[1])
                line += f", {timedelta(seconds=round(left))} left"
        _draw(line)

    try:
        yield report
    finally:
        erase_progress(sys.stderr)


def erase_progress(stream: TextIO) -> None:
    """Make way for other text, if that goes to the terminal too."""
    if _drawn and stream.isatty():
        _draw("")


def _draw(line: str) -> None:
    global _drawn
    sys.stderr.write(f"\r{line.ljust(_drawn)}\r")
    sys.stderr.flush()
    _drawn = len(line)
