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
        self.display = Progress(
            *columns, TimeElapsedColumn(), console=Console(stderr=True), disable=not shown
        )

    @contextmanager
    def bar(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        task = self.display.add_task(description, total=total)
        started = time.perf_counter()
        yield lambda done: self.display.advance(task, done)
        self.display.update(task, total=1, completed=1)
        log.info("%s: %.2f s", description, time.perf_counter() - started)
