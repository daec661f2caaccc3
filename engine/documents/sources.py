"""From files, folders, standard input and strings to one stream of records."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from kbindex.errors import DocumentError
from kbindex.util.tables import why_not_text

from .encodings import DECLARED, UNICODE, USUAL, encoding_of
from .folders import files_below
from .formats import READERS, is_json_row, read_lines
from .isolation import ParserProcess
from .meter import Meter
from .parsers import PARSERS, SUFFIXES, ParseRequest, format_of
from .records import DocumentOrigin, Failure, Record, Records, Source
from .rows import Fields, field_of
from .streams import COMPRESSED_SUFFIXES, DecodedStream, PeekableStream, open_content

STANDARD_INPUT = "-"
FORMATS = (*READERS, *PARSERS)

_FORMAT_OF_SUFFIX = SUFFIXES | {
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".tab": "tsv",
    ".tsv": "tsv",
}
_ARCHIVES = {".7z", ".rar", ".tar", ".tgz", ".zip"}
_UNREAD_SUFFIXES = {".doc", ".msg", ".odp", ".ppt"}


@dataclass(frozen=True, slots=True)
class _Reading:
    fields: Fields
    input_format: str | None
    by_line: bool
    encoding: str | None
    live: bool
    whole_page: bool


class _File(NamedTuple):
    path: Path | None  # None for standard input
    source: Source


class DocumentStream(Iterator[Record | Failure]):
    """Records, and the sources that they are read from."""

    def __init__(self, records: Records, sources: list[Source]) -> None:
        self._records, self.sources = records, sources

    def __next__(self) -> Record | Failure:
        return next(self._records)


def read_documents(
    sources: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    texts: Iterable[str] = (),
    *,
    lines: bool = False,
    id_field: str | None = None,
    text_field: str = "text",
    given_spans: bool = False,
    input_format: str | None = None,
    encoding: str | None = None,
    whole_page: bool = False,
    meter: Meter | None = None,
    live: bool = False,
    subjects: bool = False,
) -> DocumentStream:
    """Read documents from files, folders and standard input, only as they are asked for.

    Args:
        sources: Files, folders, or `-` for standard input. One that does not exist is an error at once.
        texts: Texts to give after those of the sources.
        lines: Take each line of a text file as a document.
        id_field: The column or JSON field that holds the ids.
        text_field: The column or JSON field that holds the texts.
        given_spans: Read the spans that `link` is to resolve along with each text.
        input_format: The format of every source. By default each file's name and content decide.
        encoding: The encoding of every source. By default it is detected.
        whole_page: Keep the menus and footers of web pages.
        meter: Counts what has been read, for a progress bar.
        live: Choose a pipe's format and encoding from its first half second, not its first megabyte.
        subjects: Read the field `subjects` of each row too, for `train_subjects`.

    Returns:
        A `Record` for each document, and a `Failure` for each file or row that cannot be read.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("news.csv").write_text("key,body\\nn1,The Elbe flooded Dresden.\\n")
        >>> [(r.id, r.text) for r in read_documents("news.csv", id_field="key", text_field="body")]
        [('n1', 'The Elbe flooded Dresden.')]
    """
    if input_format not in (None, *FORMATS):
        raise DocumentError(f"{input_format!r} is not an input format; choose from {', '.join(FORMATS)}")
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    files = [found for source in sources for found in _files(os.fspath(source))]
    reading = {"lines": lines, "id_field": id_field, "text_field": text_field, "given_spans": given_spans}
    reading |= {
        "input_format": input_format,
        "encoding": encoding,
        "whole_page": whole_page,
        "subjects": subjects,
    }
    for _, source in files:
        source.reading = reading
    fields = Fields(id_field, text_field, given_spans, subjects)
    how = _Reading(fields, input_format, lines, encoding, live, whole_page)
    records = chain(_read_all(files, how, meter or Meter()), _given(texts))
    return DocumentStream(
        map(_with_spans, records) if given_spans else records, [source for _, source in files]
    )


def _files(given: str) -> list[_File]:
    """The files that an argument stands for."""
    if given == STANDARD_INPUT:
        return [_File(None, Source(given))]
    if not given or not os.path.exists(given):  # noqa: PTH110 (Path raises on a name that is too long)
        raise DocumentError(f"{given[:200]}: no such file or folder; to give text itself, use `texts=`")
    root = Path(given)
    if not root.is_dir():
        # What the shell opened, as /dev/stdin, is not the same file from one run to the next.
        lasting = root.is_file() and not given.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))
        return [_File(root, Source(given, os.path.realpath(root) if lasting else None))]
    found, folder = files_below(root), os.path.realpath(root)
    if not found:
        raise DocumentError(f"{given}: this folder has no files; name one that holds the documents")
    return [
        _File(path, Source(path.relative_to(root).as_posix(), os.path.realpath(path), folder))
        for path in found
    ]


def _read_all(files: list[_File], how: _Reading, meter: Meter) -> Records:
    meter.paths = [path for path, _ in files]
    with ParserProcess() as parser:

        def read(position: int, path: Path | None, source: Source) -> Records:
            name = source.name
            try:
                if path and source.folder and (path.is_fifo() or path.is_socket() or path.is_char_device()):
                    raise DocumentError(
                        "a pipe, socket or device, which may never end; name it to have it read"
                    )
                with open_content(path, how.live) as content:
                    meter.reach(position, content)
                    yield from _read(content, name, _suffix(Path(name)), how, parser)
            except OSError as error:
                yield Failure(name, f"cannot be read ({error.strerror}); check the file and its permissions")
            except UnicodeError as error:
                yield Failure(name, f"cannot be decoded ({error}); check `encoding=`")
            except DocumentError as error:
                yield Failure(name, str(error))

        for position, (path, source) in enumerate(files):
            if not source.skipped:
                yield from _traced(read(position, path, source), source)


def _traced(records: Records, source: Source) -> Records:
    """Give each record its origin. Readers make up an id from the file's name and a place in it."""
    count, name, within = 0, source.name, f"{source.name}:"
    subfolder = name.rpartition("/")[0] if source.folder else ""
    for record in records:
        made_up = isinstance(record.id, str) and (record.id == name or record.id.startswith(within))
        if isinstance(record, Record):
            count += 1
            origin = DocumentOrigin(source, record.id if made_up else None)
            fields = record.fields
            if subfolder and field_of(fields, "folder") is None:
                fields = {**fields, "folder": subfolder}
            yield Record(record.id, record.text, record.spans, record.pages, origin, record.subjects, fields)
            continue
        source.failed = True
        if made_up and source.file:
            source.failures.add(source.place(record.id))
        yield record
    source.records = count


def _suffix(path: Path) -> str:
    return (Path(path.stem) if path.suffix.lower() in COMPRESSED_SUFFIXES else path).suffix.lower()


def _format(content: PeekableStream, suffix: str, by_line: bool) -> str:
    shown = format_of(content.head)
    if shown in ("pdf", "rtf"):  # under any name: Word saves RTF as .doc
        return shown
    if suffix in _ARCHIVES:
        raise DocumentError("an archive of files; unpack it, and give the folder")
    if suffix in _UNREAD_SUFFIXES:
        raise DocumentError("kbindex does not read this format; save it as DOCX, PDF or plain text")
    # Other beginnings may be those of a text about them. A mail folder's files have odd suffixes or none.
    unnamed = "text" if by_line or suffix == ".txt" else shown or "text"
    named = _FORMAT_OF_SUFFIX.get(suffix, unnamed)
    return "text" if by_line and named == "markdown" else named


def _read(content: PeekableStream, name: str, suffix: str, how: _Reading, parser: ParserProcess) -> Records:
    chosen = how.input_format or _format(content, suffix, how.by_line)
    if chosen in ("html", "markdown"):
        declares = chosen == "html" and b"charset" in content.head[:4096].lower()
        encoding = how.encoding or encoding_of(content.head, name, DECLARED if declares else USUAL)
        return parser.read(content, ParseRequest(chosen, name, how.fields, encoding, how.whole_page))
    if chosen in PARSERS:
        return parser.read(content, ParseRequest(chosen, name, how.fields, how.encoding, how.whole_page))
    # JSON is Unicode by its standard, so a stray byte there spoils one row, not the reading of all.
    eras = UNICODE if chosen in ("json", "jsonl") else USUAL
    text = DecodedStream(content, how.encoding or encoding_of(content.head, name, eras))
    if not suffix and not how.input_format and is_json_row(text.first_line, how.fields):
        chosen = "jsonl"  # a pipe has no suffix to tell its format
    reader = read_lines if chosen == "text" and how.by_line else READERS[chosen]
    return reader(text, name, how.fields)


def _given(texts: Iterable[str]) -> Records:
    for number, text in enumerate(texts, 1):
        name = f"text-{number}"
        yield (
            Failure(name, "not valid UTF-8; check the terminal's encoding")
            if why_not_text(text)
            else Record(name, text, origin=DocumentOrigin(Source(name), name))
        )


def _with_spans(record: Record | Failure) -> Record | Failure:
    if isinstance(record, Record) and record.spans is None:
        return Failure(record.id, 'plain text has no given spans; use JSON Lines rows with "mentions"')
    return record
