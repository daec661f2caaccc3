"""Progress bars on standard error, and a log line for each step."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

log = logging.getLogger("kbindex.build")


class Bars:
    def __init__(self, shown: bool) -> None:
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
        self._console = Console(stderr=True, quiet=not shown)
        # In a log file, bars would only stand between the reader and an error.
        drawn = shown and self._console.is_terminal
        self.display = Progress(*columns, TimeElapsedColumn(), console=self._console, disable=not drawn)

    def say(self, message: str) -> None:
        log.info("%s", message)
        self._console.print(message, highlight=False, soft_wrap=True)

    @contextmanager
    def bar(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        task = self.display.add_task(description, total=total)
        started = time.perf_counter()
        yield lambda done: self.display.advance(task, done)
        self.display.update(task, total=1, completed=1)
        log.info("%s: %.2f s", description, time.perf_counter() - started)
