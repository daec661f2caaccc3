"""Documents from a pipe that may pause, as `tail -f` does."""

import threading
import time
from collections.abc import Iterable, Iterator
from queue import Empty, Queue

from ..documents.records import Failure, Record, Records

_READ_AHEAD = 256  # documents
_PATIENCE = 0.5  # seconds
_LEAST_PACE = 40_000  # characters a second; one process keeps up with less, so it needs no batches


def bursts(records: Iterable[Record | Failure]) -> Iterator[Records]:
    """Runs of records, each ending once the input falls behind, so that no result waits for a full batch."""
    arrived: Queue[Record | Failure | Exception | None] = Queue(_READ_AHEAD)
    ended = False

    def read() -> None:
        try:
            for record in records:
                arrived.put(record)
        except Exception as error:
            arrived.put(error)
        arrived.put(None)

    def burst() -> Records:
        nonlocal ended
        record, patience = arrived.get(), _PATIENCE
        while record is not None:
            if isinstance(record, Exception):
                raise record
            yield record
            earned = len(record.text) / _LEAST_PACE if isinstance(record, Record) else 0
            deadline = time.monotonic() + min(patience + earned, _PATIENCE)
            try:
                record = arrived.get(timeout=max(deadline - time.monotonic(), 0))
            except Empty:
                return
            patience = max(deadline - time.monotonic(), 0)
        ended = True

    threading.Thread(target=read, daemon=True).start()
    while not ended:
        yield burst()
