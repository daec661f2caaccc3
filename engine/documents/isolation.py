"""Parsing in a child process, so that a file which hangs or crashes its parser costs only itself.

A request is a line of JSON. Its answers are lists of records, in `marshal`, which copies text as it is.
`multiprocessing` is not used, as it would run the caller's script again.
"""

import faulthandler
import json
import marshal
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from kbindex.errors import DocumentError

from .parsers import Job, parse
from .records import MAX_CHARACTERS, MAX_UNPACKED_BYTES, TOO_LONG, UNPACKS_TOO_LARGE, Failure, Record, Records
from .rows import Fields
from .streams import Content

SECONDS = 120.0  # for a document, or for a table's next rows
_MEMORY = 4 << 30
_FEW_THREADS = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "2"}  # each reserves memory
_SPARE_HEAP = {"MALLOC_TOP_PAD_": str(16 << 20)}  # or glibc returns it after each page of a PDF
_CHARACTERS_AT_ONCE = 100_000


class ParserProcess:
    """One child serves file after file. It starts when it is first needed, and again after it has died."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def read(self, content: Content, job: Job) -> Records:
        with _on_disk(content) as path:
            if self._child is None or self._child.poll() is not None:
                self._stop()
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | _FEW_THREADS | _SPARE_HEAP,
                )
            requests, answers = self._child.stdin, self._child.stdout
            assert requests and answers
            fields = job.fields.id, job.fields.text, job.fields.spans
            request = (
                str(path.absolute()),
                SECONDS,
                job.format,
                job.name,
                fields,
                job.encoding,
                job.whole_page,
            )
            requests.write(json.dumps(request).encode() + b"\n")
            requests.flush()
            more = True
            while more:
                asked = time.monotonic()
                try:
                    rows, more = marshal.loads(marshal.load(answers))
                except EOFError:
                    self._stop()
                    late = time.monotonic() - asked >= SECONDS
                    cause = f"took over {SECONDS:g} seconds" if late else "crashed or ran out of memory"
                    raise DocumentError(f"its parser {cause}; save the file again, or split it") from None
                for row in rows:
                    yield Failure(*row) if len(row) == 2 else Record(*row)

    def _stop(self) -> None:
        if self._child is not None:
            with suppress(BrokenPipeError), self._child:
                self._child.kill()
            self._child = None


@contextmanager
def _on_disk(content: Content) -> Iterator[Path]:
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


def serve() -> None:
    """The child's whole life. It ends with its standard input, so it never outlives the parent for long."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    for request in sys.stdin.buffer:
        path, seconds, kind, name, fields, encoding, whole_page = json.loads(request)
        records = parse(Path(path), Job(kind, name, Fields(*fields), encoding, whole_page))
        more = True
        while more:
            # This watchdog is a thread in C, so it fires even while native code holds the interpreter.
            faulthandler.dump_traceback_later(seconds, exit=True)
            rows, more = _next_rows(records)
            faulthandler.cancel_dump_traceback_later()
            # Wrapped as bytes, since `load` would ask the pipe for each value by itself.
            marshal.dump(marshal.dumps((rows, more)), answers)
            answers.flush()


def _next_rows(records: Records) -> tuple[list[tuple[Any, ...]], bool]:
    """Some records as tuples, and whether more may follow."""
    rows: list[tuple[Any, ...]] = []
    size = 0
    for record in records:
        if isinstance(record, Failure):
            rows.append((record.id, record.error))
        elif len(record.text) > MAX_CHARACTERS:
            rows.append((record.id, TOO_LONG))
        else:
            rows.append((record.id, record.text, record.spans, record.pages))
        size += 100 + len(rows[-1][1])
        if size >= _CHARACTERS_AT_ONCE:
            return rows, True
    return rows, False
