"""One line of progress on standard error, where that is a terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import Self, TextIO, TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 1.0  # a short run shows nothing
REDRAW_SECONDS = 0.2

_drawn = 0  # characters


class Progress:
    """The line, for the length of a `with` block."""

    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._first: dict[str, tuple[float, float]] = {}  # the pace is taken from here, without the start-up

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        erase_progress(sys.stderr)

    def report(self, unit: str, done: int, total: int) -> None:
        self.count(unit, done, lambda: done / total)

    def count(self, unit: str, done: int, share: Callable[[], float | None]) -> None:
        """`share` says how much is done, from 0 to 1, if it knows."""
        if (now := time.monotonic()) < self._due:
            return
        self._due, line = now + REDRAW_SECONDS, f"{done:,} {unit}"
        if (reached := share()) is not None:
            since, then = self._first.setdefault(unit, (now, reached))
            line += f", {reached:.0%}"
            if reached > then:
                line += f", {timedelta(seconds=round((now - since) * (1 - reached) / (reached - then)))} left"
        _draw(line)


def with_progress(
    items: Iterable[Item], unit: str, share: Callable[[], float | None] = lambda: None
) -> Iterator[Item]:
    """Count items as they pass."""
    with Progress() as progress:
        for done, item in enumerate(items, 1):
            yield item
            progress.count(unit, done, share)


def erase_progress(stream: TextIO) -> None:
    """Make way for other text, if that goes to the terminal too."""
    if _drawn and stream.isatty():
        _draw("")


def _draw(line: str) -> None:
    global _drawn
    sys.stderr.write(f"\r{line.ljust(_drawn)}\r")
    sys.stderr.flush()
    _drawn = len(line)
