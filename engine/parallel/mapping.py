"""Work on the index in this process, in several, or on Dask: the same results in the same order."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from kbindex.errors import QueryError, StoreError
from kbindex.store import Index, Manifest
from kbindex.store.overlay import Overlay
from kbindex.util.threads import CORES

from .dask_pool import DaskPool
from .local_pool import LocalPool
from .pool import Pool, WorkerDiedError
from .supervisor import pack_outcome, unpack_outcome

Item = TypeVar("Item")
Result = TypeVar("Result")
Rescue = Callable[[Item, Callable[[Item], Result | None]], Result]

_AHEAD = 4  # items in flight for each worker, which bounds memory however long the input


def parallel_map(
    index: Index | None,
    work: Callable[[Any, Item], Result],
    items: Iterable[Item],
    workers: int | None = 1,
    scheduler: str | None = None,
    *,
    min_items: int = 2,
    rescue: Rescue[Item, Result] | None = None,
) -> Iterator[Result]:
    """`work(index, item)` for each item. `work` goes to each worker once; it, items and results must pickle.

    `workers=None` means all cores, given `min_items` items or more. A `scheduler` overrides `workers`.
    An item that kills its worker twice is an error, unless `rescue(item, attempt)` makes its result;
    `attempt` runs an item on a worker, and gives None if that dies too.
    """
    if workers is not None and workers < 1:
        raise QueryError(f"{workers} workers cannot do any work; ask for 1 or more")
    items = iter(items)
    if scheduler is None and workers != 1:
        needed = 2 if workers else min_items
        first = list(islice(items, needed))
        items = chain(first, items)
        workers = (workers or CORES) if len(first) == needed else 1
    if scheduler is None and workers == 1:
        yield from (work(index, item) for item in items)
        return

    location = None if index is None else (index.folder, index.manifest, index.overlay, index.data)
    function = pickle.dumps(_IndexWork(pickle.dumps((location, work))))
    pool = LocalPool(function, workers or 1) if scheduler is None else DaskPool(function, scheduler)
    with closing(pool):
        for item, future in _in_flight(pool, items):
            yield _outcome(pool, item, future, rescue)


def _in_flight(pool: Pool, items: Iterator[Item]) -> Iterator[tuple[Item, Future[bytes]]]:
    pending: deque[tuple[Item, Future[bytes]]] = deque()
    try:
        for item in items:
            pending.append((item, pool.submit(pickle.dumps(item))))
            if len(pending) > _AHEAD * pool.size:
                yield pending.popleft()
    except Exception:  # as in one process, what was read before a fault in the input is finished
        yield from pending
        raise
    yield from pending


def _outcome(pool: Pool, item: Item, future: Future[bytes], rescue: Rescue[Item, Result] | None) -> Result:
    def wait_for(future: Future[bytes]) -> Result:
        result: Result = unpack_outcome(pool.result(future))
        return result

    def attempt(part: Item) -> Result | None:
        with suppress(WorkerDiedError):
            return wait_for(pool.submit(pickle.dumps(part)))
        return None

    with suppress(WorkerDiedError):
        return wait_for(future)
    with suppress(WorkerDiedError):  # the death may have had another cause
        return wait_for(pool.submit(pickle.dumps(item)))
    if rescue is None:
        raise QueryError("a worker process died twice, perhaps for lack of memory; try fewer `workers=`")
    return rescue(item, attempt)


class _IndexWork:
    """What a worker calls on each item. It opens the index at the first, and keeps it for the rest."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled
        self._opened: tuple[Index | None, Callable[[Any, Any], Any]] | None = None
        self._lock = threading.Lock()  # a Dask worker may have several threads

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return _IndexWork, (self._pickled,)

    def __call__(self, item: bytes) -> bytes:
        return pack_outcome(self._run, item)

    def _run(self, item: bytes) -> object:
        with self._lock:
            if self._opened is None:
                location, work = pickle.loads(self._pickled)
                self._opened = _same_index(*location) if location else None, work
        index, work = self._opened
        return work(index, pickle.loads(item))


def _same_index(folder: Path, manifest: Manifest, overlay: Overlay, data: Path) -> Index:
    """Open the parent's own files, which outlast a rebuild, or on another machine a copy of them."""
    if data.name.startswith(f"data-{manifest.fingerprint}"):
        with suppress(StoreError, OSError):
            return Index(folder, manifest, overlay, data)
    advice = "put a copy of this index at that path on every worker's machine"
    try:
        found = Index.open(folder)
    except (StoreError, OSError) as error:
        raise StoreError(f"{folder}: a worker finds no whole index there; {advice}") from error
    if found.fingerprint != manifest.fingerprint:
        raise StoreError(
            f"{folder}: a worker finds a different index there ({found.fingerprint}, "
            f"not {manifest.fingerprint}); {advice}"
        )
    return Index(folder, found.manifest, overlay, found.data)
