"""Files that go with documents, such as pairs, lists and gold answers. One fault in them stops the run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kbindex.errors import DocumentError
from kbindex.util.tables import NAME_THE_ENCODING, read_table, why_not_text

from .encodings import USUAL, encoding_of
from .records import MAX_CHARACTERS
from .streams import DecodedStream, open_content


def read_pairs(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """Read pairs to compare from a table.

    Args:
        path: A table with the columns `a` and `b`.
        encoding: The file's encoding. By default it is detected.

    Returns:
        The pairs in the file's order, read as they are asked for.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("pairs.csv").write_text("a,b\\nElbe,Dresden\\n")
        >>> list(read_pairs("pairs.csv"))
        [('Elbe', 'Dresden')]
    """
    with naming(path):
        for number, row in read_table(lines_of(Path(path), encoding=encoding), ("a", "b"), "\t"):
            if isinstance(row, str):
                raise DocumentError(f"line {number}: {row}")
            a, b = row["a"].strip(), row["b"].strip()
            if not a or not b:
                raise DocumentError(f"line {number}: half of the pair is empty; fill in or remove the row")
            yield a, b


def read_list(path: Path) -> list[str]:
    """The lines that are not blank."""
    with naming(path):
        return [line.rstrip("\r\n") for line in lines_of(path) if line.strip()]


def lines_of(path: Path, eras: Sequence[str] = USUAL, encoding: str | None = None) -> Iterator[str]:
    """A file's lines, with their ends."""
    with open_content(path) as content:
        for number, line in enumerate(
            DecodedStream(content, encoding or encoding_of(content.head, str(path), eras)).lines(), 1
        ):
            if len(line) > MAX_CHARACTERS:
                raise DocumentError(f"line {number}: over {MAX_CHARACTERS:,} characters; split or remove it")
            if fault := why_not_text(line):
                raise DocumentError(f"line {number}: {fault}")
            yield line


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before an error's message, which does not suggest an `encoding=`."""
    try:
        yield
    except (DocumentError, UnicodeError) as error:
        raise DocumentError(f"{path}: {error}".replace(NAME_THE_ENCODING, "save it as UTF-8")) from error
