"""Analyse a stream of documents, in this process or in several, with the same results in the same order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, Self, TypeVar

from kbindex.errors import EncoderError, KbindexError, PipelineError, QueryError, StoreError
from kbindex.store import Index

from ..parallel.mapping import parallel_map
from ..text.batches import batches
from ..text.document import Document, match_together, separate
from ..text.pipeline import Pipeline
from .records import MAX_CHARACTERS, TOO_LONG, Analysed, Failure, Identifier, Record, Result

Other = TypeVar("Other")
Batch = list[Record | Failure]
Outcomes = list[Analysed[Result] | Failure]
Step = Callable[[list[Document]], None]  # one stage of analysis for a batch; each document caches its result

KILLED = "it killed its worker process, perhaps for lack of memory; split it, or try fewer `workers=`"

# Batches never depend on the number of workers, so neither does the tagger's rounding.
BATCH_CHARACTERS = 40_000
_OVERHEAD_CHARACTERS = 100  # what a document costs beyond its text
# With fewer batches, a worker's start-up outweighs what it saves.
MIN_BATCHES_TAGGED = 16
MIN_BATCHES_UNTAGGED = 25


@dataclass(frozen=True)
class Task(Generic[Result]):
    """What to do with each document. `analyse` and its results must pickle.

    A record comes to it without its fields, which wait for the result in the calling process.
    """

    analyse: Callable[[Document, Record], Result]
    needs_words: bool = True
    # Taking a whole batch through each analysis in turn suits the processor's caches.
    steps: tuple[Step, ...] = ()

    @classmethod
    def of(
        cls, analysis: Callable[[Document], Result], needs_words: bool = True, steps: tuple[Step, ...] = ()
    ) -> Self:
        """The task of a function that needs nothing of the record but its text."""
        return cls(partial(_of_text, analysis), needs_words, steps)

    def then(self, finish: Callable[[Identifier, Result], Other]) -> "Task[Other]":
        """Apply `finish` to each result in the worker, so that the parent has less to unpickle."""
        return Task(partial(_finished, self.analyse, finish), self.needs_words, self.steps)

    def run(self, pipeline: Pipeline, index: Index | None, batch: Batch) -> Outcomes[Result]:
        """A result or a failure for each record."""
        batch = [
            Failure(record.id, TOO_LONG)
            if isinstance(record, Record) and len(record.text) > MAX_CHARACTERS
            else record
            for record in batch
        ]
        texts = [record.text for record in batch if isinstance(record, Record)]
        words = pipeline.tag(texts if self.needs_words else [])
        documents = [Document(index, text, pipeline, next(words, None)) for text in texts]
        for step in self.steps:
            with suppress(Exception):  # `analyse` meets the same fault, and that is reported
                step(documents)
        ready = iter(documents)
        return [
            self._attempt(next(ready), each, documents) if isinstance(each, Record) else each
            for each in batch
        ]

    def _attempt(
        self, document: Document, record: Record, batch: list[Document]
    ) -> Analysed[Result] | Failure:
        try:
            return Analysed(record.id, self.analyse(document, record))
        except (EncoderError, PipelineError, QueryError, StoreError):  # these would fail every document alike
            raise
        except KbindexError as error:
            return Failure(record.id, str(error))
        except Exception as error:  # one odd document must not cost a long run its other results
            if len(document.batch.texts) > 1:  # the fault may be another text's
                separate(batch)
                return self._attempt(document, record, batch)
            return Failure(record.id, f"kbindex failed on this document ({error!r}); please report it")


def for_each(analysis: Callable[[Document], object]) -> Step:
    """A step that takes the documents one by one."""
    return partial(_for_each, analysis)


def _for_each(analysis: Callable[[Document], object], documents: list[Document]) -> None:
    for document in documents:
        analysis(document)


NAME_STEPS = (match_together,)


def _of_text(analysis: Callable[[Document], Result], document: Document, record: Record) -> Result:
    return analysis(document)


def _finished(
    analyse: Callable[[Document, Record], Result],
    finish: Callable[[Identifier, Result], Other],
    document: Document,
    record: Record,
) -> Other:
    return finish(record.id, analyse(document, record))


def analyse(
    index: Index | None,
    pipeline: Pipeline,
    task: Task[Result],
    records: Iterable[Record | Failure],
    workers: int | None,
    scheduler: str | None = None,
) -> Iterator[Analysed[Result] | Failure]:
    """Run a task on each record. `workers=None` means all cores, if the input is large enough to gain."""
    tagged = task.needs_words and not str(pipeline.source).startswith("blank:")
    waiting: deque[Mapping[str, Any]] = deque()  # the fields of the records in flight

    def sent() -> Iterator[Record | Failure]:
        for record in records:
            waiting.append(record.fields if isinstance(record, Record) else {})
            yield replace(record, fields={}) if isinstance(record, Record) and record.fields else record

    for outcomes in parallel_map(
        index,
        partial(task.run, pipeline),
        batches(sent(), _size, BATCH_CHARACTERS),
        workers,
        scheduler,
        min_items=MIN_BATCHES_TAGGED if tagged else MIN_BATCHES_UNTAGGED,
        rescue=_one_by_one,
    ):
        for outcome in outcomes:
            own = waiting.popleft()
            yield (
                Analysed(outcome.id, outcome.result, own)
                if own and isinstance(outcome, Analysed)
                else outcome
            )


def _one_by_one(batch: Batch, attempt: Callable[[Batch], Outcomes[Result] | None]) -> Outcomes[Result]:
    """Find the documents of a batch that kill a worker."""
    return [(attempt([record]) or [Failure(record.id, KILLED)])[0] for record in batch]


def _size(record: Record | Failure) -> int:
    return _OVERHEAD_CHARACTERS + (len(record.text) if isinstance(record, Record) else 0)
