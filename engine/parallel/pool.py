"""The interface that local workers and Dask share, and the ways in which a worker can end."""

from concurrent.futures import Future
from typing import Protocol


class WorkerDiedError(Exception):
    """The process ended before it answered."""


class TimeLimitError(WorkerDiedError):
    """It was stopped for taking too long."""


class MemoryLimitError(WorkerDiedError):
    """It was stopped for taking too much memory."""


class Pool(Protocol):
    """Workers that each get one pickled function from bytes to bytes, and call it on item after item."""

    size: int

    def submit(self, item: bytes) -> Future[bytes]: ...

    def result(self, future: Future[bytes]) -> bytes:
        """The answer, or a `WorkerDiedError`."""

    def close(self) -> None: ...
