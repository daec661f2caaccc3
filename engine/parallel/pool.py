"""What `spreading` asks of a pool of workers. Only bytes go to them and come back."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol

Serve = Callable[[bytes, bytes], bytes]  # a job and an item to an answer


class WorkerDiedError(Exception):
    """The process ended while it held an item."""


class Pool(Protocol):
    """Workers that are each given one job, and then `Serve` item after item."""

    size: int

    def submit(self, item: bytes) -> Future[bytes]: ...

    def result(self, future: Future[bytes]) -> bytes:
        """The answer, or a `WorkerDiedError`."""

    def close(self) -> None: ...
