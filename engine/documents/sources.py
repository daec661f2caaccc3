"""From files, folders, standard input and strings to one stream of records."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from kbindex.errors import DocumentError
from kbindex.tables import why_not_text

from .encodings import UNICODE, USUAL, encoding_of
from .formats import READERS, is_json_row, read_lines
from .isolation import ParserProcess
from .meter import Meter
from .parsers import PARSERS, Job
from .records import Failure, Record, Records
from .rows import Fields
from .streams import COMPRESSED_SUFFIXES, Content, Text, open_content

STANDARD_INPUT = "-"
FORMATS = (*READERS, *PARSERS)

_SUFFIXES = {
    "csv": ".csv",
    "docx": ".docx",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "html": ".html .htm .xhtml",
    "json": ".json",
    "jsonl": ".jsonl .ndjson",
    "markdown": ".md .markdown",
    "parquet": ".parquet",
    "pdf": ".pdf",
    "tsv": ".tsv .tab",
}
_FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_ARCHIVES = {".7z", ".rar", ".tar", ".tgz", ".zip"}
# Some of these decode as text, and their markup would be taken for words.
_UNREAD_SUFFIXES = {".doc", ".epub", ".mht", ".mhtml", ".odt", ".ppt", ".pptx", ".rtf"}


@dataclass(frozen=True, slots=True)
class _Reading:
    fields: Fields
    input_format: str | None
    by_line: bool
    encoding: str | None
    live: bool
    whole_page: bool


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
) -> Records:
    """The documents in files, folders and `-`, then `texts`, read only as they are asked for.

    A source that does not exist is an error at once. A file or row that cannot be read is a `Failure`.
    With `live`, a pipe's format and encoding are chosen from its first half second, not its first megabyte.
    """
    if input_format not in (None, *FORMATS):
        raise DocumentError(f"{input_format!r} is not an input format; choose from {', '.join(FORMATS)}")
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    files = [found for source in sources for found in _files(os.fspath(source))]
    how = _Reading(Fields(id_field, text_field, given_spans), input_format, lines, encoding, live, whole_page)
    records = chain(_read_all(files, how, meter or Meter()), _given(texts))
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
        if path.name.startswith((".", "~$")):  # the second: the lock of an open Office file
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _walk(path)


def _read_all(files: list[tuple[Path | None, str]], how: _Reading, meter: Meter) -> Records:
    meter.paths = [path for path, _ in files]
    with ParserProcess() as parser:
        for position, (path, name) in enumerate(files):
            try:
                with open_content(path, how.live) as content:
                    meter.reach(position, content)
                    yield from _read(content, name, _suffix(path), how, parser)
            except OSError as error:
                yield Failure(name, f"cannot be read ({error.strerror}); check the file and its permissions")
            except UnicodeError as error:
                yield Failure(name, f"cannot be decoded ({error}); check --encoding")
            except DocumentError as error:
                yield Failure(name, str(error))


def _suffix(path: Path | None) -> str:
    if path is None:
        return ""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSED_SUFFIXES else path).suffix.lower()


def _format(content: Content, suffix: str, by_line: bool) -> str:
    if content.head.startswith(b"%PDF-"):
        return "pdf"
    if suffix in _ARCHIVES:
        raise DocumentError("an archive of files; unpack it, and give the folder")
    if suffix in _UNREAD_SUFFIXES or content.head.startswith(b"{\\rtf"):
        raise DocumentError("kbindex does not read this format; save it as DOCX, PDF or plain text")
    named = _FORMAT_OF_SUFFIX.get(suffix, "text")
    return "text" if by_line and named == "markdown" else named


def _read(content: Content, name: str, suffix: str, how: _Reading, parser: ParserProcess) -> Records:
    chosen = how.input_format or _format(content, suffix, how.by_line)
    if chosen in ("html", "markdown"):
        declares = chosen == "html" and b"charset" in content.head[:4096].lower()
        encoding = how.encoding or encoding_of(content.head, name, None if declares else USUAL)
        return parser.read(content, Job(chosen, name, how.fields, encoding, how.whole_page))
    if chosen in PARSERS:
        return parser.read(content, Job(chosen, name, how.fields, None, how.whole_page))
    # JSON is Unicode by its standard, so a stray byte there spoils one row, not the reading of all.
    among = UNICODE if chosen in ("json", "jsonl") else USUAL
    text = Text(content, how.encoding or encoding_of(content.head, name, among))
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
            else Record(name, text)
        )


def _with_spans(record: Record | Failure) -> Record | Failure:
    if isinstance(record, Record) and record.spans is None:
        return Failure(record.id, 'plain text has no given spans; use JSON Lines rows with "mentions"')
    return record
