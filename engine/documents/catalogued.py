"""Catalogued records, in any format of rows and in Annif's two: TSV with no header, and folders of texts."""

import os
import re
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from kbindex.errors import DocumentError

from .folders import files_below
from .records import Failure, Record, Records
from .rows import SUBJECTS, field_of, subjects_in
from .side_files import lines_of, read_list
from .sources import read_documents
from .streams import COMPRESSED_SUFFIXES
from .texts import as_records

_ANNIF_LINE = re.compile(r"([^\t]*)\t\s*(<[^<>\s]+>(?:\s+<[^<>\s]+>)*)\s*(?:\t.*)?", re.DOTALL)
_SUBJECT_SUFFIXES = (".tsv", ".key")

Source = str | os.PathLike[str]


def read_catalogued(sources: Iterable[Source], **how: Any) -> Records:
    """Records with their subjects. `how` holds options of `read_documents`."""
    return chain.from_iterable([_read(os.fspath(source), how) for source in sources])


def as_catalogued(given: Any) -> Records:
    """From a path or several, or from records, rows or a data frame with `subjects`."""
    if isinstance(given, str | os.PathLike):
        return read_catalogued([given])
    if hasattr(given, "to_dicts"):  # Polars
        given = given.to_dicts()
    elif hasattr(given, "columns"):  # pandas
        given = given.to_dict("records")
    return (record for position, item in enumerate(given) for record in _given(position, item))


def _given(position: int, item: Any) -> Records:
    if isinstance(item, str | os.PathLike):
        yield from read_catalogued([item])
        return
    (record,) = as_records([item])
    if isinstance(item, Mapping):
        record = replace(record, id=position) if field_of(item, "id") is None else record
        if isinstance(record, Record):
            record = replace(record, subjects=subjects_in(field_of(item, SUBJECTS)))
    yield record


def _read(source: str, how: dict[str, Any]) -> Records:
    path = Path(source)
    if os.path.isdir(source) and (files := files_below(path)):  # noqa: PTH112 (Path raises on a long name)
        return _folder(path, files, how)
    if os.path.isfile(source) and _is_annif_tsv(path, how.get("encoding")):  # noqa: PTH113
        return _annif_tsv(path, how.get("encoding"))
    return read_documents(source, subjects=True, **how)


def _folder(root: Path, files: list[Path], how: dict[str, Any]) -> Records:
    """A text's subjects are in the file of the same name beside it. Other files are read for their rows."""
    lists = {path.with_suffix(""): path for path in files if path.suffix.lower() in _SUBJECT_SUFFIXES}
    texts = {path: lists.get(path.with_suffix("")) for path in files if path.suffix.lower() == ".txt"}
    paired = {path.with_suffix("") for path in texts}
    for path in files:
        name = path.relative_to(root).as_posix()
        if path not in texts:
            if path.with_suffix("") not in paired:
                yield from _read(str(path), how)
        elif (listed := texts[path]) is None:
            yield Failure(name, f"has no subjects; list them in {path.stem}.tsv or {path.stem}.key")
        else:
            yield from _with_subjects(name, read_documents(path, encoding=how.get("encoding")), listed)


def _with_subjects(name: str, records: Records, listed: Path) -> Records:
    """Each line of the list is a `<uri>` with perhaps a label after a tab, or a label alone."""
    try:
        subjects = tuple(line.strip().split("\t")[0].strip("<> ") for line in read_list(listed))
    except (DocumentError, OSError) as error:
        yield Failure(name, str(error))
        return
    for record in records:
        yield replace(record, id=name, subjects=subjects) if isinstance(record, Record) else record


def _is_annif_tsv(path: Path, encoding: str | None) -> bool:
    """Its first line is a record, not a header."""
    if (Path(path.stem) if path.suffix.lower() in COMPRESSED_SUFFIXES else path).suffix.lower() != ".tsv":
        return False
    try:
        with closing(_filled(path, encoding)) as lines:
            return bool(_ANNIF_LINE.fullmatch(next(lines, (0, ""))[1]))
    except (DocumentError, UnicodeError, OSError):  # the usual reader reports it
        return False


def _annif_tsv(path: Path, encoding: str | None) -> Records:
    try:
        for number, line in _filled(path, encoding):
            text, tab, cell = line.partition("\t")
            if tab:
                yield Record(f"{path}:{number}", text, subjects=subjects_in(cell.split("\t")[0]))
            else:
                yield Failure(f"{path}:{number}", "has no tab; write the text, a tab, and each <uri>")
    except (DocumentError, UnicodeError) as error:
        yield Failure(str(path), f"{error}; nothing after that was read")


def _filled(path: Path, encoding: str | None) -> Generator[tuple[int, str], None, None]:
    yield from (each for each in enumerate(lines_of(path, encoding=encoding), 1) if each[1].strip())
