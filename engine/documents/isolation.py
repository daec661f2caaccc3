"""Parsing in a worker process, so that a file which hangs or crashes its parser costs only itself."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from kbindex.errors import DocumentError

from ..parallel.pool import TimeLimitError, WorkerDiedError
from ..parallel.supervisor import Worker
from .parsers import ParseRequest, parse
from .records import MAX_CHARACTERS, MAX_UNPACKED_BYTES, TOO_LONG, UNPACKS_TOO_LARGE, Failure, Record, Records
from .streams import PeekableStream

SECONDS = 120.0  # for a document, or for a table's next rows
_MEMORY = 4 << 30
_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "2",  # each thread reserves memory
    "MALLOC_TOP_PAD_": str(16 << 20),  # or glibc shrinks the heap after each page of a PDF
}
_CHARACTERS_AT_ONCE = 100_000


Batch = tuple[list[tuple[Any, ...]], bool]  # records as tuples, which pickle faster, and whether more follow


class ParserProcess:
    """One worker parses file after file. It starts when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self._worker: Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._worker:
            self._worker.stop()

    def read(self, content: PeekableStream, request: ParseRequest) -> Records:
        with _on_disk(content) as path:
            try:
                if self._worker is None or not self._worker.is_alive():
                    self._worker = Worker(_ENVIRONMENT)
                    self._worker.load(_Parser)
                self._worker.send(_Parser.first_batch, str(path.absolute()), request, seconds=SECONDS)
                more = True
                while more:
                    rows, more = self._worker.receive(SECONDS)
                    if more:  # the worker parses on while these rows are used
                        self._worker.send(_Parser.next_batch, seconds=SECONDS)
                    for row in rows:
                        yield Failure(*row) if len(row) == 2 else Record(*row)
            except WorkerDiedError as error:
                late = isinstance(error, TimeLimitError)
                cause = f"took over {SECONDS:g} seconds" if late else "crashed or ran out of memory"
                raise DocumentError(f"its parser {cause}; save the file again, or split it") from None


@contextmanager
def _on_disk(content: PeekableStream) -> Iterator[Path]:
    """Parsers seek, so what is piped or compressed is copied out first."""
    if content.path:
        yield content.path
        return
    with TemporaryDirectory(prefix="kbindex-") as folder:
        path = Path(folder, "document")
        with path.open("wb") as file:
            while block := content.read(1 << 20):
                if file.tell() + len(block) > MAX_UNPACKED_BYTES:
                    raise DocumentError(UNPACKS_TOO_LARGE)
                file.write(block)
        yield path


class _Parser:
    """The worker's side. Making one limits the process's memory, and silences what libraries print."""

    def __init__(self) -> None:
        if sys.platform == "linux":
            import resource

            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    def first_batch(self, path: str, request: ParseRequest) -> Batch:
        self._records = parse(Path(path), request)
        return self.next_batch()

    def next_batch(self) -> Batch:
        rows: list[tuple[Any, ...]] = []
        size = 0
        for record in self._records:
            if isinstance(record, Failure):
                rows.append((record.id, record.error))
            elif len(record.text) > MAX_CHARACTERS:
                rows.append((record.id, TOO_LONG))
            else:
                rows.append(
                    (record.id, record.text, record.spans, record.pages, None, record.subjects, record.fields)
                )
                size += len(str(record.fields))
            size += 100 + len(rows[-1][1])
            if size >= _CHARACTERS_AT_ONCE:
                return rows, True
        return rows, False
