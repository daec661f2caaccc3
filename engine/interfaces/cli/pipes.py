"""Documents from a pipe that may pause, as `tail -f` does."""

import threading
import time
from collections.abc import Iterable, Iterator
from queue import Empty, Queue

from ...documents.records import Failure, Record, Records

_AHEAD_DOCUMENTS, _AHEAD_CHARACTERS = 256, 4_000_000
_MAX_LAG = 0.5  # seconds that the input may fall behind `_MIN_RATE` before that counts as a pause
_MIN_RATE = 40_000  # characters a second; one process keeps up with less, so it needs no batches


def split_at_pauses(records: Iterable[Record | Failure]) -> Iterator[Records]:
    """Runs of records, each ending once the input falls behind, so that no result waits for a full batch."""
    arrived: Queue[Record | Failure | Exception | None] = Queue(_AHEAD_DOCUMENTS)
    ended = False

    def read() -> None:
        characters = 0
        try:
            for record in records:
                arrived.put(record)
                characters += _length(record)
                if characters >= _AHEAD_CHARACTERS:
                    arrived.join()
                    characters = 0
        except Exception as error:
            arrived.put(error)
        arrived.put(None)

    def until_pause() -> Records:
        nonlocal ended
        record, slack = arrived.get(), _MAX_LAG
        while record is not None:
            if isinstance(record, Exception):
                raise record
            arrived.task_done()
            yield record
            deadline = time.monotonic() + min(slack + _length(record) / _MIN_RATE, _MAX_LAG)
            try:
                record = arrived.get(timeout=max(deadline - time.monotonic(), 0))
            except Empty:
                return
            slack = max(deadline - time.monotonic(), 0)
        ended = True

    threading.Thread(target=read, daemon=True).start()
    while not ended:
        yield until_pause()


def _length(record: Record | Failure) -> int:
    return len(record.text) if isinstance(record, Record) else 0
