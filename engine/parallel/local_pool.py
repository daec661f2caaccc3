"""Worker processes on this machine."""

import operator
import pickle
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from kbindex.errors import QueryError

from .pool import WorkerDiedError
from .supervisor import Worker


class LocalPool:
    """A `Pool` in which a thread waits on each process, and starts another if it has died."""

    def __init__(self, function: bytes, size: int) -> None:
        self.size = size
        self._function = function
        self._threads = ThreadPoolExecutor(size)
        self._workers: dict[int, Worker] = {}  # by thread
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, item: bytes) -> Future[bytes]:
        return self._threads.submit(self._call, item)

    def result(self, future: Future[bytes]) -> bytes:
        return future.result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers.values():
            worker.stop()
        self._threads.shutdown(cancel_futures=True)

    def _call(self, item: bytes) -> bytes:
        worker = self._workers.get(threading.get_ident())
        if worker is None or not worker.is_alive():
            worker = self._start()
        answer: bytes = worker.call(operator.call, item)
        return answer

    def _start(self) -> Worker:
        with self._lock:
            if self._closed:
                raise WorkerDiedError
            worker = self._workers[threading.get_ident()] = Worker()
        try:
            worker.load(pickle.loads, self._function)
        except WorkerDiedError as error:
            raise QueryError("a worker process could not start; try fewer `workers=`") from error
        return worker
