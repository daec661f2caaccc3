"""Analyse a stream of documents, in this process or in several, with the same results in the same order."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic

from kbindex.errors import DocumentError, KbindexError, PipelineError, QueryError, StoreError
from kbindex.store import Index, Manifest
from kbindex.store.overlay import Overlay

from ..documents.records import MAX_CHARACTERS, TOO_LONG, Analysed, Failure, Record, Result
from ..text.document import Document
from ..text.pipeline import Pipeline

Batch = list[Record | Failure]

# Batches never depend on the number of workers, so neither does the tagger's rounding.
BATCH_CHARACTERS = 40_000
_OVERHEAD_CHARACTERS = 100  # what a document costs beyond its text
# With fewer batches, a worker's second or two of start-up outweighs what it saves.
BATCHES_TO_GAIN_TAGGED = 16
BATCHES_TO_GAIN_UNTAGGED = 100


@dataclass(frozen=True)
class Task(Generic[Result]):
    """What to do with each document. `analyse` and its results must pickle."""

    analyse: Callable[[Document, Record], Result]
    needs_words: bool = True

    def run(self, index: Index | None, pipeline: Pipeline, batch: Batch) -> list[Analysed[Result] | Failure]:
        batch = [
            Failure(record.id, TOO_LONG)
            if isinstance(record, Record) and len(record.text) > MAX_CHARACTERS
            else record
            for record in batch
        ]
        texts = [record.text for record in batch if isinstance(record, Record)]
        words = pipeline.tag(texts if self.needs_words else [])
        return [
            self._attempt(Document(index, record.text, pipeline, next(words, None)), record)
            if isinstance(record, Record)
            else record
            for record in batch
        ]

    def _attempt(self, document: Document, record: Record) -> Analysed[Result] | Failure:
        try:
            return Analysed(record.id, self.analyse(document, record))
        except (PipelineError, QueryError, StoreError):  # these would fail every document alike
            raise
        except KbindexError as error:
            return Failure(record.id, str(error))
        except Exception as error:  # one odd document must not cost a long run its other results
            return Failure(record.id, f"kbindex failed on this document ({error!r}); please report it")


def analyse(
    index: Index | None,
    pipeline: Pipeline,
    task: Task[Result],
    records: Iterable[Record | Failure],
    workers: int | None,
) -> Iterator[Analysed[Result] | Failure]:
    """Run a task on each record. `workers=None` means all cores, if the input is large enough to gain."""
    if workers is not None and workers < 1:
        raise QueryError(f"{workers} workers cannot do any work; ask for 1 or more")
    batches = _batches(records)
    if workers != 1:
        tagged = task.needs_words and not str(pipeline.source).startswith("blank:")
        enough = 2 if workers else BATCHES_TO_GAIN_TAGGED if tagged else BATCHES_TO_GAIN_UNTAGGED
        first = list(islice(batches, enough))
        batches = chain(first, batches)
        workers = workers or _cores()
        if workers > 1 and len(first) == enough:
            yield from _in_processes(index, pipeline, task, batches, workers)
            return
    for batch in batches:
        yield from task.run(index, pipeline, batch)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(records: Iterable[Record | Failure]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for record in records:
        batch.append(record)
        size += _OVERHEAD_CHARACTERS + (len(record.text) if isinstance(record, Record) else 0)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_processes(
    index: Index | None, pipeline: Pipeline, task: Task[Result], batches: Iterator[Batch], workers: int
) -> Iterator[Analysed[Result] | Failure]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # Spawned, not forked: an LMDB environment must not cross a fork.
    opening = None if index is None else (index.folder, index.manifest, index.overlay)
    executor = ProcessPoolExecutor(workers, get_context("spawn"), _start, (opening, pipeline.source, task))
    pending: deque[Future[list[Analysed[Result] | Failure]]] = deque()
    try:
        for batch in batches:
            pending.append(executor.submit(_run, batch))
            if len(pending) > 4 * workers:  # bounds memory, however long the input
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as error:
        raise DocumentError(
            "a worker process died, perhaps for lack of memory; try fewer --workers"
        ) from error
    finally:
        executor.shutdown(cancel_futures=True)


_worker: tuple[Task[Any], Index | None, Pipeline]


def _start(opening: tuple[Path, Manifest, Overlay] | None, pipeline: str | Path, task: Task[Any]) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent winds the workers down
    _worker = task, Index(*opening) if opening else None, Pipeline(pipeline)


def _run(batch: Batch) -> list[Analysed[Any] | Failure]:
    task, index, pipeline = _worker
    return task.run(index, pipeline, batch)
