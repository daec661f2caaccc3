"""One line of progress on standard error, where that is a terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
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
    if not sys.stderr.isatty():
        yield from items
        return
    due = time.monotonic() + QUIET_SECONDS
    first: tuple[float, float] | None = None  # the pace is taken from here, so that start-up does not count
    try:
        for count, item in enumerate(items, 1):
            yield item
            if (now := time.monotonic()) < due:
                continue
            due, line = now + REDRAW_SECONDS, f"{count:,} {unit}"
            if (done := share(count)) is not None:
                first = first or (now, done)
                line += f", {done:.0%}"
                if done > first[1]:
                    left = (now - first[0]) * (1 - done) / (done - first[1])
                    line += f", {timedelta(seconds=round(left))} left"
            _draw(line)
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
