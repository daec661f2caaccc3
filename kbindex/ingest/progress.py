"""Progress bars on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


class Bars:
    def __init__(self, shown: bool) -> None:
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
        self.display = Progress(
            *columns, TimeElapsedColumn(), console=Console(stderr=True), disable=not shown
        )

    @contextmanager
    def bar(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        task = self.display.add_task(description, total=total)
        yield lambda done: self.display.advance(task, done)
        self.display.update(task, total=1, completed=1)
