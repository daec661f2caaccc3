"""Starts, watches and stops a worker process. Bulk work, the server and the file parsers all use this.

loky starts the process: a new interpreter, which inherits no open LMDB environment and does not run the
caller's script again. Its executor is not used, since that fails every pending call when one worker dies,
and restarts a worker whose memory grows by 300 MB, as reading a mapped index makes it do.
"""

import faulthandler
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any

import psutil

from .pool import MemoryLimitError, TimeLimitError, WorkerDiedError
from .tuning import tune_process

_CHECK_SECONDS = 0.05  # between looks at a busy worker's time and memory
_GRACE_SECONDS = 5  # past a time limit, by when a living parent would have stopped the worker


class Worker:
    """A process that keeps one object, its state, and runs one call at a time on it.

    A call raises what its function raised, or a `WorkerDiedError`, after which the process is gone.
    """

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        from loky.backend.process import LokyProcess

        self._pipe, far_end = multiprocessing.Pipe()
        # A safe path keeps a file in the current folder from being imported in place of a library.
        variables = {"PYTHONSAFEPATH": "1", **(environment or {})}
        self._process = LokyProcess(target=_serve, args=(far_end, os.getpid()), daemon=True, env=variables)
        with far_end, _starting():
            self._process.start()
        self._system = psutil.Process(self._process.pid)

    def load(self, make_state: Callable[..., object], *arguments: object) -> None:
        """Replace the state by `make_state(*arguments)`."""
        self._send((True, None, pickle.dumps((make_state, arguments))))
        self.receive()

    def call(
        self,
        function: Callable[..., Any],
        *arguments: object,
        seconds: float | None = None,
        megabytes: int | None = None,
    ) -> Any:
        """`function(state, *arguments)`, which may take `seconds` and add `megabytes` of resident memory."""
        ceiling = None if megabytes is None else self.megabytes() + megabytes
        self.send(function, *arguments, seconds=seconds)
        return self.receive(seconds, ceiling)

    def send(self, function: Callable[..., Any], *arguments: object, seconds: float | None = None) -> None:
        """The first half of `call`, for a caller that has other work to do before it can `receive`."""
        self._send((False, seconds, pickle.dumps((function, arguments))))

    def receive(self, seconds: float | None = None, max_megabytes: int | None = None) -> Any:
        started = time.monotonic()
        with self._stopped_on_failure():
            while (seconds or max_megabytes) and not self._pipe.poll(_CHECK_SECONDS):
                if seconds and time.monotonic() - started > seconds:
                    raise TimeLimitError
                if max_megabytes and self.megabytes() > max_megabytes:
                    raise MemoryLimitError
            outcome = self._pipe.recv_bytes()
        return unpack_outcome(outcome)

    def megabytes(self) -> int:
        """Resident memory, the one figure that every system gives cheaply for another process."""
        with suppress(psutil.NoSuchProcess):
            return int(self._system.memory_info().rss) >> 20
        return 0

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def stop(self) -> None:
        """Any thread may call this. Workers write no files, so killing one loses nothing."""
        with suppress(psutil.NoSuchProcess):
            self._system.kill()
        self._process.join()

    def _send(self, message: tuple[bool, float | None, bytes]) -> None:
        with self._stopped_on_failure():
            self._pipe.send_bytes(pickle.dumps(message))

    @contextmanager
    def _stopped_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.stop()
            if isinstance(error, EOFError | OSError):
                raise WorkerDiedError from error
            raise


def pack_outcome(function: Callable[..., object], *arguments: object) -> bytes:
    """A call's result or its error, pickled, so that no error is taken for a fault of the connection."""
    try:
        return pickle.dumps((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def unpack_outcome(outcome: bytes) -> Any:
    result, error = pickle.loads(outcome)
    if error is not None:
        raise error
    return result


@contextmanager
def _starting() -> Iterator[None]:
    """A process that starts in here never sees Ctrl-C, which is for its parent to handle."""
    with ExitStack() as undo:
        if hasattr(signal, "pthread_sigmask"):  # the process inherits the mask, so its imports are covered
            from loky.backend import resource_tracker as loky_tracker

            resource_tracker.ensure_running()  # starting either of these later would unblock the signal
            loky_tracker.ensure_running()
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        # A daemon, such as a worker of the user's own pool, may have no children, lest they outlive it.
        # Ours exit with their parent, so that rule is lifted while one starts.
        parent = multiprocessing.current_process()
        undo.callback(setattr, parent, "daemon", parent.daemon)
        parent.daemon = False
        yield


def _serve(pipe: Connection, parent: int) -> None:
    """The main loop of the worker process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    tune_process()
    state = None

    def run(is_load: bool, call: bytes) -> object:
        nonlocal state
        if is_load:
            state = None
            gc.collect()  # a replaced index leaves the disk only once nothing refers to it
        function, arguments = pickle.loads(call)
        if not is_load:
            return function(state, *arguments)
        state = function(*arguments)
        return None

    with suppress(EOFError, ConnectionError):
        while True:
            is_load, seconds, call = pickle.loads(pipe.recv_bytes())
            if seconds:  # unlike `_exit_with`, this timer fires while compiled code holds the GIL
                faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
            outcome = pack_outcome(run, is_load, call)
            faulthandler.cancel_dump_traceback_later()
            pipe.send_bytes(outcome)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent and psutil.pid_exists(parent):  # Windows gives an orphan no new parent
        time.sleep(0.25)
    os._exit(1)
