"""Worker processes, each killed and replaced when a query takes too long or too much memory.

An executor of `concurrent.futures` will not do: it cannot stop one call without breaking all the others.
"""

import asyncio
import logging
import multiprocessing
import pickle
import socket
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar, TypeVarTuple, cast

import psutil

from kbindex.errors import KbindexError

from ...engine import Engine
from .following import Follower, Indexes
from .settings import BUSY, RefusedError, ServerError, Settings
from .worker import LENGTH, framed, work

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_WATCH_EVERY = 0.05  # seconds
_RETRY_AFTER = 5
_FOLLOW_EVERY = 1


class _Worker:
    def __init__(self, settings: Settings, indexes: Indexes) -> None:
        self._settings, self.indexes = settings, indexes
        self._channel, theirs = socket.socketpair()
        with theirs:
            spawn = multiprocessing.get_context("spawn")
            self._process = spawn.Process(
                target=work, args=(theirs, settings, pickle.dumps(indexes)), daemon=True
            )
            self._process.start()
        self._channel.setblocking(False)
        self._usage = psutil.Process(self._process.pid)
        self.ready = False
        self._at_start = 0  # megabytes

    async def start(self) -> None:
        try:
            greeting = await self._receive()
        except ConnectionError:
            raise ServerError("a worker ended as it started; check the free memory") from None
        if isinstance(greeting, Exception):
            raise greeting
        with suppress(psutil.NoSuchProcess):  # `is_fit` finds that
            self._at_start = self._at_start or self._megabytes()
        self.ready = True

    async def move(self, indexes: Indexes) -> None:
        """Have it open other indexes, outside any query's limits."""
        self.indexes = indexes
        with suppress(ConnectionError):  # `start` finds that
            await asyncio.get_running_loop().sock_sendall(self._channel, framed(pickle.dumps(indexes)))
        await self.start()

    async def _receive(self) -> Any:
        (length,) = LENGTH.unpack(await self._read(LENGTH.size))
        return pickle.loads(await self._read(length))

    async def call(self, message: bytes) -> Any:
        """The worker's answer. After any exception the worker is of no more use."""
        limit = self._settings.time_limit
        deadline = time.monotonic() + limit
        exchange = asyncio.create_task(self._exchange(message))
        try:
            before = self._megabytes()
            while not (await asyncio.wait([exchange], timeout=_WATCH_EVERY))[0]:
                if time.monotonic() > deadline:
                    raise RefusedError(
                        422, f"the query was stopped after {limit:g} s; ask for less at a time"
                    )
                if self._megabytes() - before > self._settings.max_memory:
                    megabytes = self._settings.max_memory
                    raise RefusedError(422, f"the query needs over {megabytes} MB; ask for less at a time")
            return exchange.result()
        except (ConnectionError, psutil.NoSuchProcess):
            raise RefusedError(422, "the query's worker ended; try a smaller or simpler query") from None
        finally:
            exchange.cancel()
            await asyncio.gather(exchange, return_exceptions=True)  # so that the loop lets go of the socket

    def is_fit(self) -> bool:
        """Whether it lives, and earlier queries have left little behind but pages of the mapped index."""
        allowed = self._settings.max_memory / 2 + (self.indexes.main.manifest.size >> 20)
        with suppress(psutil.NoSuchProcess):
            return self._process.is_alive() and self._megabytes() - self._at_start < allowed
        return False

    def kill(self) -> None:
        self._process.kill()
        self._channel.close()

    def join(self) -> None:
        self._process.join()

    def _megabytes(self) -> int:
        """Resident memory, the one figure that every system gives cheaply for another process."""
        return int(self._usage.memory_info().rss) >> 20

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
        self.follower = Follower(settings)
        self._following = asyncio.Lock()
        if settings.workers:
            self.follower.catch_up()
            if error := self.follower.index_error or self.follower.corpus_error:
                raise error
        self._workers = {self._new_worker() for _ in range(settings.workers)}
        self._idle: list[_Worker] = []  # the last used has the warmest caches
        self._turns = asyncio.Semaphore(0)  # one for each idle worker; first come, first served
        self._unbounded_turns = asyncio.Semaphore(max(settings.workers - 1, 2))
        self._tasks: set[asyncio.Task[None]] = set()
        self.waiting = 0

    @property
    def ready(self) -> int:
        return sum(worker.ready for worker in self._workers)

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
        self._in_background(self._keep_following())

    async def follow(self, retry: bool = False) -> None:
        """Notice a rebuilt index or a reindexed corpus. `retry` also tries again what could not be opened."""
        follower = self.follower
        if follower.indexes and (follower.is_behind() or retry):
            async with self._following:
                if follower.is_behind() or retry:
                    await asyncio.to_thread(follower.catch_up)

    async def _keep_following(self) -> None:
        """Idle workers move too, or they would keep the earlier index on disk."""
        while True:
            await asyncio.sleep(_FOLLOW_EVERY)
            await self.follow(retry=bool(self.follower.index_error or self.follower.corpus_error))
            if not self._turns.locked() and any(map(self._is_behind, self._idle)):
                await self._turns.acquire()  # at once
                self._idle.sort(key=self._is_behind)
                self._in_background(self._move(self._idle.pop()))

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
        await self.follow()
        while True:
            answer, indexes = await self._ask(message, unbounded)
            if not isinstance(answer, Exception):
                return cast(Result, answer)
            await self.follow()
            if indexes is self.follower.indexes:  # else the corpus may have been swapped during the query
                raise answer

    async def _ask(self, message: bytes, unbounded: bool) -> tuple[Any, Indexes]:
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
        return answer, worker.indexes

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
            worker = self._idle.pop()
            if not worker.is_fit():
                self._replace(worker)
            elif self._is_behind(worker):
                self._in_background(self._move(worker))
            else:
                return worker

    def _is_behind(self, worker: _Worker) -> bool:
        return worker.indexes is not self.follower.indexes

    def _new_worker(self) -> _Worker:
        return _Worker(self.settings, cast(Indexes, self.follower.indexes))

    def _release(self, worker: _Worker) -> None:
        self._idle.append(worker)
        self._turns.release()

    async def _admit(self, worker: _Worker) -> None:
        await worker.start()
        self._release(worker)

    async def _move(self, worker: _Worker) -> None:
        try:
            await worker.move(cast(Indexes, self.follower.indexes))
        except KbindexError:
            self._replace(worker)
        else:
            self._release(worker)

    def _in_background(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)  # the loop itself keeps only a weak reference
        task.add_done_callback(self._tasks.remove)
        return task

    def _replace(self, worker: _Worker) -> asyncio.Task[None]:
        worker.kill()
        self._workers.remove(worker)
        return self._in_background(self._recruit(worker))

    async def _recruit(self, killed: _Worker) -> None:
        await asyncio.to_thread(killed.join)
        worker = self._new_worker()
        self._workers.add(worker)
        try:
            await self._admit(worker)
        except KbindexError as error:
            logging.getLogger(__name__).warning("Cannot replace a worker yet: %s", error)
            await asyncio.sleep(_RETRY_AFTER)
            await self._replace(worker)
