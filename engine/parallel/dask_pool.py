"""Workers on a dask.distributed cluster that the user runs. Only a client is started here."""

import operator
import pickle
from concurrent.futures import CancelledError, Future
from typing import Any

from kbindex.errors import QueryError

from .pool import WorkerDiedError

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 60


class DaskPool:
    """A `Pool` of the workers that the scheduler at `address` has."""

    def __init__(self, function: bytes, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise QueryError("a scheduler needs Dask; run `pip install 'kbindex[dask]'`") from error
        if not address.strip():  # Dask would start a cluster of its own
            raise QueryError("the scheduler's address is empty; give one such as tcp://HOST:8786")
        self._dask: Any = distributed
        self._address = address
        try:
            self._client = self._dask.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise QueryError(
                f"{address}: no Dask scheduler answers; start one with `dask scheduler`, "
                "and give its address as tcp://HOST:PORT"
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError as error:
            self.close()
            raise QueryError(f"{address}: no workers; start some with `dask worker {address}`") from error
        self.size: int = sum(self._client.nthreads().values())
        # As a task's result, the function reaches each worker once and is made again if its holders die.
        self._function = self._client.submit(pickle.loads, function, pure=False)
        self._executor = self._client.get_executor(pure=False)

    def submit(self, item: bytes) -> Future[bytes]:
        try:
            future: Future[bytes] = self._executor.submit(operator.call, self._function, item)
        except Exception as error:
            raise self._lost(error) from error
        return future

    def result(self, future: Future[bytes]) -> bytes:
        try:
            return future.result()
        except self._dask.KilledWorker as error:
            raise WorkerDiedError from error
        except (CancelledError, OSError) as error:
            raise self._lost(error) from error

    def close(self) -> None:
        self._client.close()

    def _lost(self, error: BaseException) -> QueryError:
        return QueryError(
            f"{self._address}: the cluster dropped the work ({type(error).__name__}); "
            "see the scheduler's log, and run again"
        )
