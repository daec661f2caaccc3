"""Worker processes on this machine.

Each has a pipe of its own, unlike those of `ProcessPoolExecutor`, so a death costs only the work in hand.
"""

import os
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context, parent_process, resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from kbindex.errors import QueryError

from .pool import Serve, WorkerDiedError
from .tuning import tune_process


class LocalPool:
    """A `Pool` in which a thread waits on each process, and starts another if it has died."""

    def __init__(self, serve: Serve, job: bytes, size: int) -> None:
        self.size = size
        self._serve, self._job = serve, job
        self._threads = ThreadPoolExecutor(size, initializer=_leave_interrupts_to_the_parent)
        self._own = threading.local()
        self._running: list[BaseProcess] = []
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, item: bytes) -> Future[bytes]:
        return self._threads.submit(self._call, item)

    def result(self, future: Future[bytes]) -> bytes:
        return future.result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._running:
            process.kill()  # they write nothing, so nothing is lost
        self._threads.shutdown(cancel_futures=True)
        for process in self._running:
            process.join()

    def _call(self, item: bytes) -> bytes:
        pipe = self._own.pipe = getattr(self._own, "pipe", None) or self._start()
        try:
            pipe.send_bytes(item)
            return pipe.recv_bytes()
        except (EOFError, OSError) as error:
            self._own.pipe = None
            raise WorkerDiedError from error

    def _start(self) -> Connection:
        context = get_context("spawn")  # an LMDB environment must not cross a fork
        pipe, far_end = context.Pipe()
        with self._lock, far_end:
            if self._closed:
                raise WorkerDiedError
            process = context.Process(target=_work, args=(self._serve, far_end), daemon=True)
            process.start()
            self._running = [*filter(BaseProcess.is_alive, self._running), process]
        try:
            pipe.send_bytes(self._job)
            pipe.recv_bytes()
        except (EOFError, OSError) as error:
            raise QueryError(
                "a worker process could not start; try fewer workers, and in a script "
                'call kbindex under `if __name__ == "__main__":`'
            ) from error
        return pipe


def _leave_interrupts_to_the_parent() -> None:
    """A process inherits the mask of the thread that starts it, so this holds during its imports too."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # which would lift the mask if it started later
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _work(serve: Serve, pipe: Connection) -> None:
    tie_to_parent()
    tune_process()
    with suppress(EOFError, ConnectionError):
        job = pipe.recv_bytes()
        pipe.send_bytes(b"ready")
        while True:
            pipe.send_bytes(serve(job, pipe.recv_bytes()))


def tie_to_parent() -> None:
    """For a worker process: leave Ctrl-C to its parent, and end when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
