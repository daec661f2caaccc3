"""What any query runs on: an open index and its spaCy pipeline."""

from collections.abc import Iterator

from kbindex import Index
from kbindex.errors import DocumentError, StoreError

from ..text.document import Document
from ..text.pipeline import Pipeline
from .records import MAX_CHARACTERS, TOO_LONG, Analysed, Failure, Record, Result
from .tasks import Task, analyse
from .texts import Texts, as_records

Stream = Iterator[Analysed[Result] | Failure]


class Analyser:
    """Runs any task on documents. `Engine` adds a method for each query."""

    def __init__(self, index: Index) -> None:
        self._index: Index | None = index
        self._pipeline = Pipeline(index.pipeline)

    def __reduce__(self) -> tuple[type["Analyser"], tuple[Index]]:
        return type(self), (self.index,)  # an index is pickled as its path

    @property
    def index(self) -> Index:
        """The open index."""
        if self._index is None:
            raise StoreError("this engine is closed; use it inside its `with` block, or open another")
        return self._index

    def document(self, text: str) -> Document:
        """A text whose tokens, names and links are worked out as they are asked for."""
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        if len(text) > MAX_CHARACTERS:
            raise DocumentError(f"the text is {TOO_LONG}")
        return Document(self.index, text, self._pipeline)

    def run(self, task: Task[Result], text: str, spans: tuple[tuple[int, int], ...] | None = None) -> Result:
        """Run a task on one text, and raise what it raises."""
        return task.analyse(self.document(text), Record(0, text, spans))

    def run_many(
        self, task: Task[Result], documents: Texts, workers: int | None = 1, scheduler: str | None = None
    ) -> Stream[Result]:
        """Run a task on each document, in input order, with a `Failure` where `run` would raise."""
        return analyse(self.index, self._pipeline, task, as_records(documents), workers, scheduler)
