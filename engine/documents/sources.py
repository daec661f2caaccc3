"""From files, folders, standard input and strings to one stream of records."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from kbindex.errors import DocumentError
from kbindex.tables import open_text, why_not_text

from .formats import READERS, Fields, Records, is_json_row, read_lines
from .records import Failure, Record

STANDARD_INPUT = "-"

_FORMAT_OF_SUFFIX = {
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".tab": "tsv",
    ".tsv": "tsv",
}
# Some of these decode as text, and their markup would be taken for words.
_UNREAD_SUFFIXES = {".doc", ".docx", ".htm", ".html", ".odt", ".parquet", ".pdf", ".rtf", ".xls", ".xlsx"}


def read_documents(
    sources: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    texts: Iterable[str] = (),
    *,
    lines: bool = False,
    id_field: str | None = None,
    text_field: str = "text",
    given_spans: bool = False,
    input_format: str | None = None,
    encoding: str = "utf-8-sig",
) -> Records:
    """The documents in files, folders and `-`, then `texts`, read only as they are asked for.

    A source that does not exist is an error at once. A file or row that cannot be read is a `Failure`.
    """
    if input_format not in (None, *READERS):
        raise DocumentError(f"{input_format!r} is not an input format; choose from {', '.join(READERS)}")
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    files = [found for source in sources for found in _files(os.fspath(source))]
    fields = Fields(id_field, text_field, given_spans)
    read = (_read(path, name, fields, input_format, lines, encoding) for path, name in files)
    records = chain(chain.from_iterable(read), _given(texts))
    return map(_with_spans, records) if given_spans else records


def _files(source: str) -> list[tuple[Path | None, str]]:
    """The files that a source stands for, each with its id. No path means standard input."""
    if source == STANDARD_INPUT:
        return [(None, source)]
    if not source or not os.path.exists(source):  # noqa: PTH110 (Path raises on a name that is too long)
        raise DocumentError(f"{source[:200]}: no such file or folder; to give text itself, use --text")
    root = Path(source)
    if not root.is_dir():
        return [(root, source)]
    found = sorted(_walk(root))
    if not found:
        raise DocumentError(f"{source}: this folder has no files; name one that holds the documents")
    return [(path, path.relative_to(root).as_posix()) for path in found]


def _walk(folder: Path) -> Iterator[Path]:
    """Every file below a folder but the hidden ones. Links to folders are not followed."""
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _walk(path)


def _read(
    path: Path | None, name: str, fields: Fields, input_format: str | None, by_line: bool, encoding: str
) -> Records:
    suffix = path.suffix.lower() if path else ""
    if input_format is None and suffix in _UNREAD_SUFFIXES:
        yield Failure(name, f"kbindex does not read {suffix} files; save it as plain text, CSV or JSON Lines")
        return
    try:
        with open_text(path or sys.stdin.fileno(), encoding) as file:
            first = file.readline()
            # A pipe has no suffix to tell its format.
            unnamed = "jsonl" if not suffix and is_json_row(first, fields) else "text"
            chosen = input_format or _FORMAT_OF_SUFFIX.get(suffix, unnamed)
            reader = read_lines if chosen == "text" and by_line else READERS[chosen]
            yield from reader(chain([first], file), name, fields)
    except OSError as error:
        yield Failure(name, f"cannot be read ({error.strerror}); check the file and its permissions")
    except UnicodeError as error:
        yield Failure(name, f"not text in the encoding {encoding} ({error}); check --encoding")
    except DocumentError as error:
        yield Failure(name, str(error))


def _given(texts: Iterable[str]) -> Records:
    for number, text in enumerate(texts, 1):
        name = f"text-{number}"
        yield (
            Failure(name, "not valid UTF-8; check the terminal's encoding")
            if why_not_text(text)
            else Record(name, text)
        )


def _with_spans(record: Record | Failure) -> Record | Failure:
    if isinstance(record, Record) and record.spans is None:
        return Failure(record.id, 'plain text has no given spans; use JSON Lines rows with "mentions"')
    return record
