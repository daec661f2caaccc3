"""Shares the server's queries among its workers, and replaces those that die or hold an earlier index."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar, TypeVarTuple, cast

from kbindex.errors import KbindexError

from ...engine import Engine
from ...parallel.pool import MemoryLimitError, TimeLimitError, WorkerDiedError
from ...parallel.supervisor import Worker
from .following import Follower, Indexes
from .settings import BUSY, RefusedError, ServerError, Settings
from .worker import open_engine, pickled_answer

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_RETRY_AFTER = 5  # seconds
_FOLLOW_EVERY = 1


class _QueryWorker(Worker):
    """A worker whose state is an engine. `open` and `ask` block, so the pool calls them in threads."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self.indexes: Indexes | None = None  # None while it cannot answer
        self._megabytes_at_start = 0

    def open(self, indexes: Indexes) -> None:
        try:
            self.load(open_engine, indexes, self._settings.corpus, self._settings.model)
        except KbindexError:
            raise
        except Exception as error:
            raise ServerError(f"a worker failed as it started ({error!r}); check the free memory") from error
        self.indexes = indexes
        self._megabytes_at_start = self._megabytes_at_start or self.megabytes()

    def ask(self, *call: object) -> Any:
        """The answer, or the error that the query raised. If this raises, the process is gone."""
        seconds, megabytes = self._settings.time_limit, self._settings.max_memory
        try:
            return pickle.loads(self.call(pickled_answer, *call, seconds=seconds, megabytes=megabytes))
        except TimeLimitError:
            problem = f"the query was stopped after {seconds:g} s; ask for less at a time"
        except MemoryLimitError:
            problem = f"the query needs over {megabytes} MB; ask for less at a time"
        except WorkerDiedError:
            problem = "the query's worker ended; try a smaller or simpler query"
        except Exception as error:
            return error
        raise RefusedError(422, problem)

    def is_healthy(self) -> bool:
        """Whether it lives, and earlier queries have left little behind but pages of the mapped index."""
        allowed = self._settings.max_memory / 2 + (cast(Indexes, self.indexes).main.manifest.size >> 20)
        megabytes = self.megabytes()  # 0 once it is killed, even while its last threads are still ending
        return 0 < megabytes < self._megabytes_at_start + allowed


class QueryPool:
    """The processes start at once, so they load the index while the server loads its web framework."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.follower = Follower(settings)
        self._following = asyncio.Lock()
        if settings.workers:
            self.follower.catch_up()
            if error := self.follower.index_error or self.follower.corpus_error:
                raise error
        self._threads = ThreadPoolExecutor(settings.workers or 1)
        self._workers = {_QueryWorker(settings) for _ in range(settings.workers)}
        self._starting = [self._open(worker) for worker in self._workers]
        self._idle: list[_QueryWorker] = []  # the last used has the warmest caches
        self._slots = asyncio.Semaphore(0)  # one for each idle worker; first come, first served
        self._unbounded_slots = asyncio.Semaphore(max(settings.workers - 1, 2))
        self._tasks: set[asyncio.Task[None]] = set()
        self.waiting = 0

    @property
    def ready(self) -> int:
        return sum(worker.indexes is not None for worker in self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)

    async def start(self) -> None:
        """Wait until the workers can answer, or raise why they cannot."""
        for opening in self._starting:
            await asyncio.wrap_future(opening)
        for worker in self._workers:
            self._release(worker)
        self._in_background(self._keep_following())

    async def follow(self, retry: bool = False) -> None:
        """Notice a rebuilt index or a reindexed corpus. `retry` also tries again what could not be opened."""
        follower = self.follower
        if follower.indexes and (follower.is_behind() or retry):
            async with self._following:
                if follower.is_behind() or retry:
                    await asyncio.to_thread(follower.catch_up)

    async def _keep_following(self) -> None:
        """Idle workers reopen too, or they would keep the earlier index on disk."""
        while True:
            await asyncio.sleep(_FOLLOW_EVERY)
            await self.follow(retry=bool(self.follower.index_error or self.follower.corpus_error))
            if not self._slots.locked() and any(map(self._is_behind, self._idle)):
                await self._slots.acquire()  # at once
                self._idle.sort(key=self._is_behind)
                self._in_background(self._reopen(self._idle.pop()))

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
        await self.follow()
        while True:
            answer, indexes = await self._ask((function, *arguments), unbounded)
            if not isinstance(answer, Exception):
                return cast(Result, answer)
            await self.follow()
            if indexes is self.follower.indexes:  # else the corpus may have been swapped during the query
                raise answer

    async def _ask(self, call: tuple[object, ...], unbounded: bool) -> tuple[Any, Indexes | None]:
        worker = await self._take(unbounded)
        try:
            answer = await asyncio.get_running_loop().run_in_executor(self._threads, worker.ask, *call)
        except BaseException:
            replacing = self._replace(worker)
            if unbounded:  # until then the pool is a worker short, and the next would take the last
                replacing.add_done_callback(lambda task: self._unbounded_slots.release())
            raise
        self._release(worker)
        if unbounded:
            self._unbounded_slots.release()
        return answer, worker.indexes

    async def _take(self, unbounded: bool) -> _QueryWorker:
        if self.waiting >= self.settings.max_waiting / (2 if unbounded else 1):
            raise RefusedError(429, BUSY)
        self.waiting += 1
        try:
            async with asyncio.timeout(self.settings.time_limit):
                return await (self._next_for_unbounded() if unbounded else self._next_healthy())
        except TimeoutError:
            raise RefusedError(429, BUSY) from None
        finally:
            self.waiting -= 1

    async def _next_for_unbounded(self) -> _QueryWorker:
        await self._unbounded_slots.acquire()
        try:
            return await self._next_healthy()
        except BaseException:
            self._unbounded_slots.release()
            raise

    async def _next_healthy(self) -> _QueryWorker:
        while True:
            await self._slots.acquire()
            worker = self._idle.pop()
            if not worker.is_healthy():
                self._replace(worker)
            elif self._is_behind(worker):
                self._in_background(self._reopen(worker))
            else:
                return worker

    def _is_behind(self, worker: _QueryWorker) -> bool:
        return worker.indexes is not self.follower.indexes

    def _open(self, worker: _QueryWorker) -> Future[None]:
        return self._threads.submit(worker.open, cast(Indexes, self.follower.indexes))

    def _release(self, worker: _QueryWorker) -> None:
        self._idle.append(worker)
        self._slots.release()

    async def _reopen(self, worker: _QueryWorker) -> None:
        try:
            await asyncio.wrap_future(self._open(worker))
        except KbindexError:
            self._replace(worker)
        else:
            self._release(worker)

    def _in_background(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)  # the loop itself keeps only a weak reference
        task.add_done_callback(self._tasks.remove)
        return task

    def _replace(self, worker: _QueryWorker) -> asyncio.Task[None]:
        worker.indexes = None
        return self._in_background(self._restart(worker))

    async def _restart(self, old: _QueryWorker) -> None:
        await asyncio.to_thread(old.stop)
        self._workers.remove(old)
        worker = _QueryWorker(self.settings)
        self._workers.add(worker)
        try:
            await asyncio.wrap_future(self._open(worker))
            self._release(worker)
        except KbindexError as error:
            logging.getLogger(__name__).warning("Cannot replace a worker yet: %s", error)
            await asyncio.sleep(_RETRY_AFTER)
            await self._replace(worker)
