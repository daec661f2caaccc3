"""Worker processes, each killed and replaced when a query takes too long or too much memory.

An executor of `concurrent.futures` will not do: it cannot stop one call without breaking all the others.
"""

import asyncio
import logging
import multiprocessing
import pickle
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar, TypeVarTuple, cast

import psutil

from kbindex.errors import KbindexError

from ..engine import Engine
from .settings import BUSY, RefusedError, ServerError, Settings
from .worker import LENGTH, framed, work

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_WATCH_EVERY = 0.05  # seconds
_RETRY_AFTER = 5


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._channel, theirs = socket.socketpair()
        with theirs:
            spawn = multiprocessing.get_context("spawn")
            self._process = spawn.Process(target=work, args=(theirs, settings), daemon=True)
            self._process.start()
        self._channel.setblocking(False)
        self._usage = psutil.Process(self._process.pid)
        self.fingerprint: str | None = None  # of its index, once that is open

    async def start(self) -> None:
        try:
            greeting = await self._receive()
        except ConnectionError:
            raise ServerError("a worker ended as it started; check the free memory") from None
        if isinstance(greeting, Exception):
            raise greeting
        self.fingerprint = greeting

    async def _receive(self) -> Any:
        (length,) = LENGTH.unpack(await self._read(LENGTH.size))
        return pickle.loads(await self._read(length))

    async def call(self, message: bytes) -> Any:
        """The worker's answer. After any exception the worker is of no more use."""
        limit = self._settings.time_limit
        deadline = time.monotonic() + limit
        exchange = asyncio.create_task(self._exchange(message))
        try:
            while not (await asyncio.wait([exchange], timeout=_WATCH_EVERY))[0]:
                if time.monotonic() > deadline:
                    raise RefusedError(
                        422, f"the query was stopped after {limit:g} s; ask for less at a time"
                    )
                if self._megabytes() > self._settings.max_memory:
                    megabytes = self._settings.max_memory
                    raise RefusedError(422, f"the query needs over {megabytes} MB; ask for less at a time")
            return exchange.result()
        except (ConnectionError, psutil.NoSuchProcess):
            raise RefusedError(422, "the query's worker ended; try a smaller or simpler query") from None
        finally:
            exchange.cancel()
            await asyncio.gather(exchange, return_exceptions=True)  # so that the loop lets go of the socket

    def is_fit(self) -> bool:
        """Whether it lives, and what earlier queries left behind leaves room for the next."""
        with suppress(psutil.NoSuchProcess):
            return self._process.is_alive() and self._megabytes() < self._settings.max_memory * 0.75
        return False

    def kill(self) -> None:
        self._process.kill()
        self._channel.close()

    def join(self) -> None:
        self._process.join()

    def _megabytes(self) -> int:
        usage = self._usage.memory_info()
        return int(usage.rss - getattr(usage, "shared", 0)) >> 20

    async def _exchange(self, message: bytes) -> Any:
        await asyncio.get_running_loop().sock_sendall(self._channel, message)
        return await self._receive()

    async def _read(self, length: int) -> bytearray:
        data = bytearray(length)
        rest = memoryview(data)
        while rest:
            count = await asyncio.get_running_loop().sock_recv_into(self._channel, rest)
            if not count:
                raise ConnectionResetError("a worker ended")
            rest = rest[count:]
        return data


class Pool:
    """The processes start at once, so they load the index while the server loads its web framework."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._workers = {_Worker(settings) for _ in range(settings.workers)}
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()  # the last used has the warmest caches
        self._turns = asyncio.Semaphore(0)  # one for each idle worker; first come, first served
        self._unbounded_turns = asyncio.Semaphore(max(settings.workers - 1, 2))
        self._starting: set[asyncio.Task[None]] = set()
        self._fingerprint: str | None = None
        self.waiting = 0

    @property
    def ready(self) -> int:
        return sum(worker.fingerprint is not None for worker in self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for worker in self._workers:
            worker.kill()
            worker.join()

    async def start(self) -> None:
        """Wait until the workers can answer, or raise why they cannot."""
        for worker in self._workers:
            await self._admit(worker)

    async def run(
        self,
        function: Callable[[Engine, *Arguments], Result],
        *arguments: *Arguments,
        unbounded: bool = False,
    ) -> Result:
        """Call a module-level `function(engine, *arguments)` in a worker, within the server's limits.

        The worker imports the function's module, which is quicker if that does not import FastAPI.
        `unbounded` calls, whose cost does not follow from their size, leave the others one worker of three or
        more, and half of the queue.
        """
        message = framed((function, arguments))
        worker = await self._take(unbounded)
        try:
            answer = await worker.call(message)
        except BaseException:
            replacing = self._replace(worker)
            if unbounded:  # until then the pool is a worker short, and the next would take the last
                replacing.add_done_callback(lambda task: self._unbounded_turns.release())
            raise
        self._release(worker)
        if unbounded:
            self._unbounded_turns.release()
        if isinstance(answer, Exception):
            raise answer
        return cast(Result, answer)

    async def _take(self, unbounded: bool) -> _Worker:
        if self.waiting >= self.settings.max_waiting / (2 if unbounded else 1):
            raise RefusedError(429, BUSY)
        self.waiting += 1
        try:
            async with asyncio.timeout(self.settings.time_limit):
                return await (self._next_spare() if unbounded else self._next_fit())
        except TimeoutError:
            raise RefusedError(429, BUSY) from None
        finally:
            self.waiting -= 1

    async def _next_spare(self) -> _Worker:
        await self._unbounded_turns.acquire()
        try:
            return await self._next_fit()
        except BaseException:
            self._unbounded_turns.release()
            raise

    async def _next_fit(self) -> _Worker:
        while True:
            await self._turns.acquire()
            worker = self._idle.get_nowait()
            # A worker that replaces another may have opened a rebuilt index. Then the rest follow it.
            if worker.fingerprint == self._fingerprint and worker.is_fit():
                return worker
            self._replace(worker)

    def _release(self, worker: _Worker) -> None:
        self._idle.put_nowait(worker)
        self._turns.release()

    async def _admit(self, worker: _Worker) -> None:
        await worker.start()
        self._fingerprint = worker.fingerprint
        self._release(worker)

    def _replace(self, worker: _Worker) -> asyncio.Task[None]:
        worker.kill()
        self._workers.remove(worker)
        task = asyncio.create_task(self._recruit(worker))
        self._starting.add(task)  # the loop itself keeps only a weak reference
        task.add_done_callback(self._starting.remove)
        return task

    async def _recruit(self, killed: _Worker) -> None:
        await asyncio.to_thread(killed.join)
        worker = _Worker(self.settings)
        self._workers.add(worker)
        try:
            await self._admit(worker)
        except KbindexError as error:
            logging.getLogger(__name__).warning("Cannot replace a worker yet: %s", error)
            await asyncio.sleep(_RETRY_AFTER)
            await self._replace(worker)
